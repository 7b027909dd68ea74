/*
 * The assessment of an inventory on one target: what the models found, and one record for each file. Every command
 * reads it, so that none has to guess whether a file matters.
 */
#ifndef CV_ASSESS_ASSESSMENT_H
#define CV_ASSESS_ASSESSMENT_H

#include "rules/model/driver/launch.h"
#include "rules/model/python/environment.h"

/** How much a file matters, from least to most. */
enum cv_file_role { CV_FILE_SAMPLE, CV_FILE_IDLE, CV_FILE_OPTIONAL, CV_FILE_LOADED, CV_FILE_ENTRY };

/** Why a file has its role. */
enum cv_reason {
	CV_REASON_NAMED,	  /* entry: by the command line, --entry or an image's entry point */
	CV_REASON_REACHED,	  /* loaded: it is a root, or a root loads it */
	CV_REASON_BEST_CODE,	  /* loaded: no code of its bundle runs on the GPU, and it comes nearest */
	CV_REASON_ALTERNATIVE,	  /* optional: the witness is another build of it that works better */
	CV_REASON_FOR_OPTIONAL,	  /* optional: only such files need it, as the witness does */
	CV_REASON_SPECIALISED,	  /* optional: it is for particular GPUs, and the witness serves this one */
	CV_REASON_FEATURE,	  /* optional: it is NVIDIA's library for one feature, and other code runs */
	CV_REASON_ARCHIVE_MEMBER, /* optional: NVIDIA's static libraries choose among their members by GPU */
	CV_REASON_OTHER_VENDOR,	  /* optional: it is a back end for AMD's or Intel's GPUs, beside one for NVIDIA's */
	CV_REASON_OTHER_ENGINE,	  /* optional: it is a TensorRT engine, and the witness is one that may fit */
	CV_REASON_REBUILT,	  /* optional: it is one beside an ONNX model, from which it may be built again */
	CV_REASON_UNUSED,	  /* idle: nothing is known to load it */
	CV_REASON_UNOPENED,	  /* idle: it lies in an archive inside the artifact */
	CV_REASON_STRAY,  /* idle: it is a Windows binary that a Linux tree carries along, as pip does its launchers */
	CV_REASON_SAMPLE, /* sample: it lies among tests or examples, and nothing loads it */
	CV_REASONS,
};

/** Who can change a file, which decides what advice is of use. */
enum cv_owner { CV_OWNER_BUILD, CV_OWNER_INSTALLED, CV_OWNER_NVIDIA };

struct cv_record {
	const struct cv_file *file;
	const struct cv_bundle *bundle; /* what it ships with */
	const char *alternatives;	/* the key that it shares with other builds of itself; or NULL */
	enum cv_owner owner;
	bool is_all_nvidias; /* so is every file of its build that has host code */
	bool is_loaded;	     /* by the loader's model, whatever its role */
	enum cv_reason reason;
	enum cv_reason reason_without_gpu; /* what loading alone gives */
	const struct cv_file *witness;
	const struct cv_judgement *judgement; /* how it serves the GPU; NULL when it has no code that is judged */
};

enum cv_file_role cv_record_role(const struct cv_record *record);

/** Whether the file is never loaded at all, since another build is picked in its place or in that of its users. */
static inline bool cv_record_is_passed_over(const struct cv_record *record)
{
	return record->reason == CV_REASON_ALTERNATIVE || record->reason == CV_REASON_FOR_OPTIONAL ||
	       record->reason == CV_REASON_OTHER_VENDOR;
}

struct cv_assessment {
	struct cv_model model;
	const struct cv_loading *loading;
	struct cv_environments environments; /* zeroed where there is no Python package */
	struct cv_record *records;	     /* by file index */
	size_t host_faults;		     /* how many of the faults, from the first on, hold whatever the GPU */
};

/** Assesses @inventory on @target, which may be NULL, in @arena. Fails when an --entry matches no file. */
CV_MUST_CHECK int cv_assessment_init(struct cv_assessment *assessment, struct cv_arena *arena,
				     const struct cv_inventory *inventory, const struct cv_target *target,
				     const struct cv_settings *settings, struct cv_error *err);

/** What @base, which was made without a target, becomes on @gpu. It shares the loader's work. */
struct cv_assessment cv_assessment_on_gpu(const struct cv_assessment *base, struct cv_arena *arena, struct cv_gpu gpu);

static inline const struct cv_record *cv_assessment_record(const struct cv_assessment *assessment,
							   const struct cv_file *file)
{
	return &assessment->records[file->index];
}

/** Whether @record has GPU code that stands for its build. NVIDIA's code in another's file or package does not. */
static inline bool cv_record_has_own_code(const struct cv_record *record)
{
	return record->judgement && (!record->judgement->nvidia || record->is_all_nvidias);
}

#endif
