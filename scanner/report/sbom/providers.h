/*
 * Which file of an inventory a needed library is, where the names leave no doubt. An SBOM describes an artifact on
 * no machine in particular, so this does not model a loader.
 */
#ifndef CV_SBOM_PROVIDERS_H
#define CV_SBOM_PROVIDERS_H

#include "formats/model/inventory.h"

struct cv_providers {
	struct cv_map by_name;
};

struct cv_providers cv_providers_of(struct cv_arena *arena, const struct cv_inventory *inventory);

/** The library called @soname beside @user, or else the only one for its CPU; NULL for none, or for several. */
const struct cv_file *cv_providers_find(const struct cv_providers *providers, const struct cv_file *user,
					const char *soname);

#endif
