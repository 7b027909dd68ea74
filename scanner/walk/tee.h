/* A stream that passes another through, and meanwhile hashes it, keeps it and reports progress. */
#ifndef CV_WALK_TEE_H
#define CV_WALK_TEE_H

#include "formats/base/digest.h"
#include "formats/base/stream.h"
#include "scanner/walk/budget.h"

/** How far the walk is, over all inputs. */
struct cv_meter {
	void (*report)(uint64_t done, uint64_t total); /* may be NULL */
	_Atomic uint64_t done;
	_Atomic uint64_t total;
};

struct cv_tee {
	struct cv_stream stream;
	struct cv_stream *source;
	struct cv_budget *budget; /* reading stops once it is refused */
	struct cv_hasher hasher;

	/* Set these before the first read, where they are wanted. */
	struct cv_meter *meter;
	double weight;	    /* bytes of input that one byte stands for */
	bool is_pipe;	    /* so the budget grows with what is read */
	uint64_t keep_most; /* @kept gets the bytes, and is emptied if there are more than this */
	struct cv_buffer kept;
};

/** Borrows @source. @digests are CV_SHA* bits. */
void cv_tee_init(struct cv_tee *tee, struct cv_stream *source, struct cv_budget *budget, unsigned digests);
void cv_tee_deinit(struct cv_tee *tee);
#define cv_tee_cleanup cv_tee_deinit

#endif
