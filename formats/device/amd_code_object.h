/* Code objects: the ELF files that hold machine code for one of AMD's GPUs. */
#ifndef CV_DEVICE_AMD_CODE_OBJECT_H
#define CV_DEVICE_AMD_CODE_OBJECT_H

#include "formats/device/finder.h"

bool cv_amd_code_object_probe(struct cv_slice head);

/** Adds the code object at @offset to @finder and gives its @size; or fails and adds nothing. */
CV_MUST_CHECK int cv_amd_code_object_read(struct cv_finder *finder, uint64_t offset, uint64_t *size,
					  struct cv_error *err);

/** Reads a file that starts with a code object, and sets its *@end. False for any other file. */
bool cv_amd_code_object_read_file(struct cv_finder *finder, uint64_t *end);

#endif
