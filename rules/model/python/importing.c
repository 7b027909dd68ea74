#include "rules/model/python/importing.h"

struct cv_environments cv_importing_run(struct cv_model *model, const struct cv_layout *layout)
{
	if (!layout->sites.count)
		return (struct cv_environments){ 0 };

	struct cv_environments environments = cv_environments_of(model, layout);

	cv_vec_each(installed, &environments.installed) {
		cv_vec_each(requirement, &(*installed)->requirements) {
			if (requirement->flaw)
				cv_package_assume_metadata(model, (*installed)->package,
							   cv_arena_printf(model->arena, "Requires-Dist \"%s\": %s",
									   requirement->text, requirement->flaw));
		}
	}
	cv_modules_judge(&environments);
	cv_bindings_judge(&environments);
	if (model->target->sm)
		cv_cpu_builds_find(&environments);
	return environments;
}
