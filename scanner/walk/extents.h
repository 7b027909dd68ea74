/* The members that lie in an archive's file: gathered while it is listed, and then visited on all cores. */
#ifndef CV_WALK_EXTENTS_H
#define CV_WALK_EXTENTS_H

#include "scanner/walk/visit.h"

struct cv_extent_job {
	const char *name;
	struct cv_content *content;
	struct cv_extent extent;
};

/** Small members that lie close together, and are read at once. */
struct cv_extent_run {
	CV_VEC(struct cv_extent_job) jobs;
	uint64_t offset;
	uint64_t size;
};

struct cv_extents {
	const struct cv_visit *visit; /* of the archive */
	struct cv_stream *in;
	const struct cv_expansion *expansion;
	struct cv_stream *whole; /* unless NULL, is read to its end meanwhile */

	struct cv_arena arena;
	CV_VEC(struct cv_extent_job) large; /* and any other that is streamed */
	CV_VEC(struct cv_extent_run) runs;
	struct cv_extent_run open_run; /* which may yet grow */
	uint64_t declared;	       /* what they will all expand to */
	struct cv_error whole_error;
};

/** Borrows the name and the content of @job. */
void cv_extents_add(struct cv_extents *extents, const struct cv_extent_job *job);

/** Fills the content of every job. False when the budget refuses them unread. */
bool cv_extents_visit(struct cv_extents *extents);

void cv_extents_deinit(struct cv_extents *extents);

#endif
