/* The one wording for bytes that end too soon. */
#ifndef CV_BASE_TRUNCATION_H
#define CV_BASE_TRUNCATION_H

#include <inttypes.h>

#include "formats/base/error.h"

/** Fails with CV_ETRUNCATED: @what, at @offset, takes @size bytes where @left remain. */
static inline int cv_truncation_error(uint64_t offset, const char *what, uint64_t size, uint64_t left,
				      struct cv_error *err)
{
	return cv_error_set(err, CV_ETRUNCATED, "offset 0x%" PRIx64 ": %s needs %" PRIu64 " bytes, %" PRIu64 " remain",
			    offset, what, size, left);
}

#endif
