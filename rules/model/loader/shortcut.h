/*
 * Spares a process the walk through libraries that earlier ones have shown to load the same way anywhere, so that many
 * roots over one large set of libraries cost little more than one.
 *
 * A library is proven when each of its needs is a name that only one file has, which its own search finds and which is
 * proven too, and when those alone define its imports. A hasty process maps such a library but not what it needs.
 * Should that omission ever matter, because something is not found, the process gives up and is run again in full.
 */
#ifndef CV_LOADER_SHORTCUT_H
#define CV_LOADER_SHORTCUT_H

#include "rules/model/loader/process.h"

/** Whether @process can leave out all that @opening needs. */
bool cv_shortcut_skips(struct cv_process *process, const struct cv_opening *opening);

/** To be asked before concluding that something is not loaded. True when @process cannot tell, and has given up. */
bool cv_shortcut_fails(struct cv_process *process);

/** Marks what the finished @process has proved. */
void cv_shortcut_learn(struct cv_process *process);

#endif
