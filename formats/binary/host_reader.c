#include "formats/binary/host_reader.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* not built yet */

bool cv_host_probe(struct cv_slice head)
{
	return 0;
}

void cv_host_read(const struct cv_binary_context *context, const struct cv_view *view, struct cv_content *content)
{
}
