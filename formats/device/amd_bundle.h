/* Offload bundles: the containers in which clang stores one HIP source file's code for several of AMD's GPUs. */
#ifndef CV_DEVICE_AMD_BUNDLE_H
#define CV_DEVICE_AMD_BUNDLE_H

#include "formats/device/finder.h"

/* Each adds the bundle at @offset to @finder, or its damage, and gives the @size to move on by. Other bytes fail. */
CV_MUST_CHECK int cv_amd_bundle_read(struct cv_finder *finder, uint64_t offset, uint64_t *size, struct cv_error *err);
CV_MUST_CHECK int cv_amd_compressed_bundle_read(struct cv_finder *finder, uint64_t offset, uint64_t *size,
						struct cv_error *err);

/** Reads a file that starts with a bundle of either kind, and sets its *@end. False for any other file. */
bool cv_amd_bundle_read_file(struct cv_finder *finder, uint64_t *end);

#endif
