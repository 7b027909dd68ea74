/*
 * Target files: a target as JSON, written by hand or by "cuvet targets --capture". One can start from a built-in
 * target, and can describe a GPU, a driver or a JetPack that the tables lack. docs/targets.md has the keys.
 */
#ifndef CV_TARGET_FILE_H
#define CV_TARGET_FILE_H

#include "formats/base/buffer.h"
#include "rules/target/target.h"

#define CV_TARGET_FILE_VERSION 1

/** The values of "cubin_rule", by enum cv_cubin_rule, and then NULL. */
extern const char *const cv_cubin_rule_names[CV_CUBIN_RULES + 1];

/** The values of "machine", and then NULL. */
extern const char *const cv_target_machine_names[];

/** The keys of "families", and then NULL. */
extern const char *const cv_target_family_names[];

/** Adds the target in @text, the content of the file @path. Fails with CV_EUSAGE and the place. */
CV_MUST_CHECK int cv_target_file_read(cv_targets *targets, struct cv_arena *arena, const char *path,
				      struct cv_slice text, struct cv_error *err);

/** Appends a file from which cv_target_file_read gives @target again. */
void cv_target_file_write(const struct cv_target *target, struct cv_buffer *out);

#endif
