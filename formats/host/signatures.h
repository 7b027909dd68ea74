/* Tries the scan's signatures on a host file. */
#ifndef CV_HOST_SIGNATURES_H
#define CV_HOST_SIGNATURES_H

#include "formats/host/file.h"

/** Whether a signature looks into the exported function @name, which a reader must then add to the functions. */
bool cv_signatures_examine(const struct cv_host_file *file, const char *name);

/** Fills the host's marks, once everything else has been read. */
CV_MUST_CHECK int cv_signatures_match(struct cv_host_file *file, struct cv_error *err);

void cv_signatures_add_patterns(const struct cv_signatures *signatures, const char *machine,
				struct cv_prefilter *filter);

#endif
