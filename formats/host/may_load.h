/* The GPU libraries that a file names among its constants, which is how a call to dlopen or LoadLibrary shows. */
#ifndef CV_HOST_MAY_LOAD_H
#define CV_HOST_MAY_LOAD_H

#include "formats/host/file.h"

/** Fills the host's may_load, after its needs. A name that is completed at run time is given up to its ".so". */
CV_MUST_CHECK int cv_may_load_find(struct cv_host_file *file, struct cv_error *err);

void cv_may_load_add_patterns(struct cv_prefilter *filter);

#endif
