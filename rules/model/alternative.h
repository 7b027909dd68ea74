/* Alternatives are files whose paths differ only in a CUDA or SM number: builds of one thing, of which one gets used.
 */
#ifndef CV_MODEL_ALTERNATIVE_H
#define CV_MODEL_ALTERNATIVE_H

#include "formats/model/inventory.h"

/** What @file shares with its alternatives and with no other file; NULL when its path has no such number. */
const char *cv_alternative_key(struct cv_arena *arena, const struct cv_file *file);

#endif
