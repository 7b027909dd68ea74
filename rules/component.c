#include "rules/component.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* not built yet */

const struct cv_signatures *cv_component_signatures(void)
{
	return 0;
}

void cv_components_identify(struct cv_inventory *inventory, size_t first_file)
{
}

const struct cv_component_info *cv_component_info(const char *name)
{
	return 0;
}
