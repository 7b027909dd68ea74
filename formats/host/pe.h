/* Windows programs and DLLs (Microsoft's PE format specification): the machine, the sections and the needed DLLs. */
#ifndef CV_HOST_PE_H
#define CV_HOST_PE_H

#include "formats/host/file.h"

bool cv_pe_probe(struct cv_slice head);

/** Fills the host and the regions of @file, and notes what is wrong with it. */
void cv_pe_read(struct cv_host_file *file);

#endif
