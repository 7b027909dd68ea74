#include "scanner/report/saved.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* not built yet */

bool cv_saved_probe(struct cv_slice head)
{
	return 0;
}

int cv_saved_read(struct cv_inventory *inventory, struct cv_stream *in, enum cv_role role,
		  const struct cv_limits *limits, struct cv_error *err)
{
	return 0;
}
