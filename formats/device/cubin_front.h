/* Reads a large compressed cubin from its first bytes, without decompressing its code. */
#ifndef CV_DEVICE_CUBIN_FRONT_H
#define CV_DEVICE_CUBIN_FRONT_H

#include "formats/device/cubin_layout.h"
#include "formats/device/finder.h"

/**
 * Reads all but the size of the cubin that @span's seekable stream starts with from its first few percent, and adds its
 * kernels to @finder. False, with none added, when those bytes do not prove the answer.
 */
bool cv_cubin_read_front(struct cv_finder *finder, struct cv_span span, struct cv_cubin *out);

#endif
