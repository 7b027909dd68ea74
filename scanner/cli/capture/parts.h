/* The parts of a capture. */
#ifndef CV_CAPTURE_PARTS_H
#define CV_CAPTURE_PARTS_H

#include "scanner/cli/capture/root.h"

/**
 * Sets the CPU of @target, and adds each library that the loader would find through @library_path, which may be NULL,
 * its cache or its default directories. Fails when @root does not look like a Linux system.
 */
CV_MUST_CHECK int cv_capture_libraries(struct cv_target *target, struct cv_root *root, const char *library_path,
				       struct cv_error *err);

/** The captured library called @name, with its contents; or NULL. */
const struct cv_target_library *cv_capture_find(const struct cv_target *target, const char *name);

/** The version in the real name of the captured library @name: the 580.65.06 of libcuda.so.580.65.06. */
struct cv_version cv_capture_named_version(const struct cv_target *target, const char *name);

/** Sets the GPU, driver and JetPack of @target, which has its libraries, and names it. Warns of what is not found. */
void cv_capture_gpu(struct cv_target *target, const struct cv_root *root);

/** Sets what the container runtime of @root mounts. @target has its libraries. */
void cv_capture_mounts(struct cv_target *target, const struct cv_root *root);

#endif
