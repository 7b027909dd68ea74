/* The oldest release of each library that has everything a file imports. */
#ifndef CV_COMPONENT_FLOOR_H
#define CV_COMPONENT_FLOOR_H

#include "formats/model/inventory.h"

struct cv_floor {
	const char *library;	   /* "glibc", "GLIBCXX", "CXXABI", "cudnn", "cudart", "nccl", "libcuda" */
	const char *title;	   /* "cuDNN" */
	struct cv_version version; /* for libcuda, a CUDA level */
	const char *symbol;	   /* that sets it; NULL when only a version node or the SONAME does */
	const struct cv_file *file;
	struct cv_version backported; /* an earlier release, from which on some distributions have it; or not known */
};

/** One for each library, sorted by it. */
typedef CV_VEC(struct cv_floor) cv_floors;

/** Weak imports set no floor, and neither does a symbol whose first release is only bounded from above. */
cv_floors cv_floors_of_file(struct cv_arena *arena, const struct cv_file *file);

/** The highest of each among the files that are being asked about. */
cv_floors cv_floors_of_inventory(struct cv_arena *arena, const struct cv_inventory *inventory);

/** The floor of @library among @floors, or NULL. */
const struct cv_floor *cv_floors_find(const cv_floors *floors, const char *library);

/** The floor that the version node @node sets, without a file. Its library is NULL for a node that sets none. */
struct cv_floor cv_floor_of_node(const char *node);

/** How far the numbered nodes that @host defines go in the series of @library; not known when it has none. */
struct cv_version cv_floor_newest_defined(const struct cv_host *host, const char *library);

#endif
