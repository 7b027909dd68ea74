/* Device code outside any fatbin: a cubin, a cubin in a zstd frame, or PTX. Each is a unit of one entry. */
#ifndef CV_BINARY_BARE_CODE_H
#define CV_BINARY_BARE_CODE_H

#include "formats/binary/finder.h"

/** How far before its header a PTX string may start. The finder's tape must still have those bytes. */
#define CV_BARE_LOOK_BACK ((size_t)512)

/* Each adds any code at @offset to @finder and gives the @size to move on by; or fails and adds nothing. */
CV_MUST_CHECK int cv_bare_cubin_read(struct cv_finder *finder, uint64_t offset, uint64_t *size, struct cv_error *err);
CV_MUST_CHECK int cv_bare_frame_read(struct cv_finder *finder, uint64_t offset, uint64_t *size, struct cv_error *err);
CV_MUST_CHECK int cv_bare_ptx_read(struct cv_finder *finder, uint64_t offset, uint64_t *size, struct cv_error *err);

/** Adds the first module of a file that is PTX after any comments, and gives its size; 0 for any other file. */
uint64_t cv_bare_ptx_read_file(struct cv_finder *finder);

#endif
