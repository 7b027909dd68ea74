/* Whether a file's device code serves a GPU, judged for each unit as the driver does. */
#ifndef CV_ASSESS_COVERAGE_H
#define CV_ASSESS_COVERAGE_H

#include "rules/model/driver/choice.h"

/** From worst to best, after the first two. */
enum cv_cover {
	CV_COVER_NOT_JUDGED, /* the file has no units */
	CV_COVER_UNKNOWN,
	CV_COVER_NONE,
	CV_COVER_PARTIAL,
	CV_COVER_JIT,
	CV_COVER_NATIVE,
	CV_COVERS,
};

/** "-", "unknown", "none", "partial", "jit", "native". */
extern const char *const cv_cover_names[CV_COVERS];

typedef CV_VEC(const struct cv_unit *) cv_units;

/** The units that @binary is judged by. Bare cubins and PTX modules among them are alternatives to each other. */
cv_units cv_coverage_units(struct cv_arena *arena, const struct cv_binary *binary);

/** For one of those units: CV_COVER_NATIVE, JIT, NONE or UNKNOWN. To judge many, keep a struct cv_chooser. */
enum cv_cover cv_coverage_of_unit(const struct cv_binary *binary, const struct cv_unit *unit, struct cv_gpu gpu);

/** For a whole file. Units that specialise by design and miss the GPU do not make it partial. */
enum cv_cover cv_coverage_of_file(const struct cv_file *file, struct cv_gpu gpu);

/**
 * For all files that are being asked about, with optional modules and alternatives allowed for. It is none where a
 * check would give an error, and partial where it would warn. NVIDIA's libraries for one feature do not count.
 */
enum cv_cover cv_coverage_of_inventory(const struct cv_inventory *inventory, struct cv_gpu gpu);

/** A column of a coverage map: one SM that GPUs are sold with. */
struct cv_generation {
	uint16_t sm;
	const char *family;   /* "Ampere" */
	const char *examples; /* "A100, A30" */
	bool tegra;
};

typedef CV_VEC(struct cv_generation) cv_generations;

/** Oldest first. */
cv_generations cv_coverage_generations(struct cv_arena *arena);

struct cv_driver_floor {
	struct cv_version cuda;	  /* not known when nothing sets a floor */
	struct cv_version driver; /* the first desktop driver of that level */
	const char *reason;
	const struct cv_file *file;
};

/** The oldest driver that runs @file, or all that is being asked about when it is NULL, on @sm, or on any if 0. */
struct cv_driver_floor cv_coverage_driver_floor(struct cv_arena *arena, const struct cv_inventory *inventory,
						const struct cv_file *file, uint16_t sm);

/** What @file compiles code with at run time, which no scan can judge: "NVRTC"; or NULL. */
const char *cv_coverage_runtime_compiler(const struct cv_file *file);

#endif
