/* The steps of the walk, which call one another as containers nest. Private to this directory. */
#ifndef CV_WALK_VISIT_H
#define CV_WALK_VISIT_H

#include "formats/container/archive/archive.h"
#include "scanner/walk/pool.h"
#include "scanner/walk/tee.h"
#include "scanner/walk/walk.h"

/** What all threads share of the walk of one input. */
struct cv_input_walk {
	const struct cv_walk_options *options;
	struct cv_walk_input *input;
	struct cv_meter *meter;
	struct cv_budget budget;
	atomic_bool failed;
	struct cv_error failure; /* written by the thread that set @failed */
	struct cv_provisional_hit *_Atomic provisional_hits;
	bool distrusts_ids; /* one of those was wrong, and this is the second walk */
};

/** One file on its way to being a content. It belongs to the thread of @worker. */
struct cv_visit {
	struct cv_input_walk *walk;
	struct cv_worker *worker;
	struct cv_budget *budget;
	struct cv_content *content;
	const struct cv_content *archive; /* of which it is a member; NULL for the input */
	const char *path;		  /* the chain of containers */
	unsigned depth;			  /* containers and compressions around it */
	unsigned wants;			  /* CV_WANT_* bits */
	bool has_checksum;		  /* so it must be read to its end */
	bool is_in_layer;		  /* which is on its way into the cache */
	double weight; /* bytes of input that one of its bytes stands for; 0 when they are counted elsewhere */
};

/** Fills the visit's content from @in, whatever that holds. */
void cv_visit_stream(const struct cv_visit *visit, struct cv_stream *in);

/** The same through the cache. False, with nothing done, unless there is one and @in is named as a layer. */
bool cv_visit_cached(const struct cv_visit *visit, struct cv_stream *in);

/** After the walk of the input: false if a layer was wrongly taken from the cache. It is then marked as damaged. */
bool cv_visit_confirm_hits(const struct cv_visit *visit);

/** Lists and visits the members of @in. @whole, unless NULL, is read to its end meanwhile. */
void cv_visit_archive(const struct cv_visit *visit, const struct cv_archive_format *format, struct cv_stream *in,
		      struct cv_stream *whole);

/** The path of the member @name of @archive, which replaces what @path held. */
const char *cv_visit_member_path(const struct cv_visit *archive, const char *name, struct cv_buffer *path);

/** The visit of that member, with its path in @path. */
struct cv_visit cv_visit_member(const struct cv_visit *archive, const char *name, struct cv_content *content,
				struct cv_buffer *path);

/** Visits the input, which is a file or a directory on disk. */
void cv_visit_disk(const struct cv_visit *visit);

/** Records @err as damage of the content; or, for CV_EOUTPUT, ends the walk with it. */
void cv_visit_report(const struct cv_visit *visit, const struct cv_error *err);

/** Ends the walk of the input with @err. */
void cv_visit_fail(const struct cv_visit *visit, const struct cv_error *err);

/** If the visit's own budget was refused, leaves nothing in the content but that. */
void cv_visit_settle(const struct cv_visit *visit);

/** How deep containers and compressions may nest. */
uint64_t cv_visit_most_depth(const struct cv_visit *visit);

/** Whether --exclude names @path, a chain that starts with the input's own path. */
bool cv_visit_excludes(const struct cv_visit *visit, const char *path);

#endif
