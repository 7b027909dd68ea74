/* Finds the faults of loading that, seen among all the others, need not stop anything that runs. */
#ifndef CV_LOADER_DOUBTS_H
#define CV_LOADER_DOUBTS_H

#include "rules/model/loader/process.h"

/** Call once all processes have run. It also finds, for each missing symbol, a file that defines it. */
void cv_doubts_find(struct cv_totals *totals, const struct cv_layout *layout, const enum cv_root_kind *kinds);

#endif
