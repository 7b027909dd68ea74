/* Target files: a target as JSON, written by hand or by "cuvet targets --capture". */
#ifndef CV_TARGET_FILE_H
#define CV_TARGET_FILE_H

#include "formats/base/buffer.h"
#include "rules/target/target.h"

/** Adds the target in @text, the content of the file @path. Fails with CV_EUSAGE and the place. */
CV_MUST_CHECK int cv_target_file_read(cv_targets *targets, struct cv_arena *arena, const char *path,
				      struct cv_slice text, struct cv_error *err);

void cv_target_file_write(const struct cv_target *target, struct cv_buffer *out);

#endif
