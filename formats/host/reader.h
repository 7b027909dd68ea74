/* Reads the host side of a binary, ELF or PE, once its device code has been found. */
#ifndef CV_HOST_READER_H
#define CV_HOST_READER_H

#include "formats/stream/context.h"
#include "formats/stream/view.h"

/** Whether @head starts an ELF file for a CPU, which a cubin is not, or a PE file. */
bool cv_host_probe(struct cv_slice head);

/**
 * Fills the format and the host of @content's binary, and the section and device_linked of each of its units. What
 * is wrong with the file goes to @content's damage, and the rest is still read.
 */
void cv_host_read(const struct cv_binary_context *context, const struct cv_view *view, struct cv_content *content);

/** Adds the patterns that cv_host_read may search an ELF file for, by its @head. */
void cv_host_add_patterns(const struct cv_binary_context *context, struct cv_slice head, struct cv_prefilter *filter);

/** Reads only what the dynamic loader does, for a file whose device code has not been looked for. */
void cv_host_read_linking(const struct cv_binary_context *context, const struct cv_view *view,
			  struct cv_content *content);

#endif
