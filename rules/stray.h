/*
 * Strays are the Windows binaries that a Linux tree carries along, as pip does its launchers. Nothing there loads
 * them, so what they need is no need of the artifact. One with GPU code is never a stray.
 */
#ifndef CV_RULES_STRAY_H
#define CV_RULES_STRAY_H

#include "formats/model/inventory.h"

/** For each file of @inventory, by its index, whether it is one. */
const bool *cv_strays_of(struct cv_arena *arena, const struct cv_inventory *inventory);

#endif
