/* Cubins: the ELF files that hold one GPU's machine code, in both of NVIDIA's ABIs. */
#ifndef CV_BINARY_CUBIN_H
#define CV_BINARY_CUBIN_H

#include "formats/binary/cubin_layout.h"
#include "formats/binary/finder.h"

/** Reads the cubin at the start of @span, and adds its kernels to @finder. */
CV_MUST_CHECK int cv_cubin_read(struct cv_finder *finder, struct cv_span span, struct cv_cubin *out,
				struct cv_error *err);

/**
 * Like cv_cubin_read, from only the first few percent of a large compressed cubin, and so without its size. False,
 * with no kernel added, when they do not prove the answer; the cubin must then be read in the ordinary way.
 */
bool cv_cubin_read_front(struct cv_finder *finder, struct cv_span span, struct cv_cubin *out);

#endif
