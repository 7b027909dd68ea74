#include "formats/container/assemble.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* not built yet */

unsigned cv_assemble_wants(const char *name)
{
	return 0;
}

int cv_assemble(struct cv_inventory *inventory, struct cv_input *input, const struct cv_content *content,
		const struct cv_assemble_options *options, struct cv_error *err)
{
	return 0;
}
