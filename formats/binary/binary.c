#include "formats/binary/binary.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* not built yet */

bool cv_binary_probe(struct cv_slice head)
{
	return 0;
}

int cv_binary_scan(const struct cv_binary_context *context, struct cv_stream *in, struct cv_content *content,
		   struct cv_error *err)
{
	return 0;
}
