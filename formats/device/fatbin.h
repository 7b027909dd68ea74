/* Fatbins: the containers in which nvcc stores one source file's code for several GPUs. */
#ifndef CV_DEVICE_FATBIN_H
#define CV_DEVICE_FATBIN_H

#include "formats/device/finder.h"

/**
 * Adds the fatbin at @offset to @finder and gives its @size. Fails, and adds nothing, unless its entries fill it
 * exactly. A payload that cannot be read is damage, and does not fail it.
 */
CV_MUST_CHECK int cv_fatbin_read(struct cv_finder *finder, uint64_t offset, uint64_t *size, struct cv_error *err);

/** Reads a file that starts with a fatbin, which must hold nothing but fatbins. *@end is where that stops being so. */
bool cv_fatbin_read_file(struct cv_finder *finder, uint64_t *end);

/** Fails, and says why, unless a whole fatbin starts at @offset of @view and ends by @end. */
CV_MUST_CHECK int cv_fatbin_explain(const struct cv_view *view, const struct cv_limits *limits, uint64_t offset,
				    uint64_t end, struct cv_error *err);

#endif
