#include "rules/model/loader/operators.h"

#include "rules/component/stub.h"
#include "rules/component/vendor.h"
#include "rules/data/software.h"
#include "rules/model/bundle.h"

/* So that many environments with one library cost no more than a few. */
#define MOST_COPIES 256

/* NVIDIA's libraries and the system's tell nothing: plug-ins that are never loaded need those too. */
static bool is_of_other_package(const struct cv_layout *layout, const struct cv_file *file, const struct cv_site *site,
				const char *soname)
{
	const cv_copies *copies = cv_layout_copies(layout, soname);
	bool is_elsewhere = cv_framework_of_library(soname) != NULL;

	for (size_t i = 0; i < copies->count && i < MOST_COPIES; i++) {
		const struct cv_copy *copy = copies->items[i];

		if (!copy->target || !copy->target->file || !cv_sites_are_shared(site, copy->site))
			continue;
		if (cv_file_package(copy->target->file) == cv_file_package(file))
			return false;
		is_elsewhere = true;
	}
	return is_elsewhere && !cv_catalog_find(soname) && !cv_vendor_owns_name(soname);
}

bool cv_file_is_operator_library(const struct cv_layout *layout, const struct cv_file *file)
{
	const struct cv_host *host = &file->binary->host;
	const struct cv_site *site =
		host->type == CV_HOST_LIBRARY ? cv_layout_site(layout, file->volume, file->name) : NULL;

	if (!site || cv_file_is_sample(file) || cv_file_is_stub(file) || cv_vendor_owns_file(file))
		return false;
	cv_vec_each(need, &host->needs) {
		if (is_of_other_package(layout, file, site, need->soname))
			return true;
	}
	return false;
}
