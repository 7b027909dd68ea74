/* A licence as package metadata words it, in SPDX's terms where that takes no guessing. */
#ifndef CV_SBOM_LICENSE_H
#define CV_SBOM_LICENSE_H

#include "formats/base/arena.h"

/** The SPDX id or expression that @text is, or plainly names; NULL for free text, such as "BSD". */
const char *cv_license_expression(struct cv_arena *arena, const char *text);

#endif
