/*
 * What a policy's requirements hold for, one by one: each input, or each package where an input is only a folder or
 * an archive of packages. So "dist" gives the answer of its wheels, and a sound one cannot cover for another.
 */
#ifndef CV_POLICY_BUILDS_H
#define CV_POLICY_BUILDS_H

#include "formats/model/inventory.h"

struct cv_build {
	const char *path;
	CV_VEC(const struct cv_file *) files;
	uint64_t size;
	bool size_is_partial; /* a saved report has the sizes of its inputs and binaries, and of no other file */
};

typedef CV_VEC(struct cv_build *) cv_builds;

/** Those that are being asked about, in the order of the inputs. */
cv_builds cv_builds_of(struct cv_arena *arena, const struct cv_inventory *inventory);

#endif
