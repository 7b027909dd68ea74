/* Cubins: the ELF files that hold one GPU's machine code, in both of NVIDIA's ABIs. */
#ifndef CV_BINARY_CUBIN_H
#define CV_BINARY_CUBIN_H

#include "formats/binary/finder.h"

struct cv_cubin {
	struct cv_arch arch; /* never with 'f', which only a fatbin records */
	struct cv_version toolkit;
	bool relocatable;
	uint64_t size;
};

/** Whether @head starts an ELF file for a GPU. */
bool cv_cubin_probe(struct cv_slice head);

/** Reads the cubin at the start of @span, and adds its kernels to @finder. */
CV_MUST_CHECK int cv_cubin_read(struct cv_finder *finder, struct cv_span span, struct cv_cubin *out,
				struct cv_error *err);

#endif
