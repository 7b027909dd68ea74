/* Device code outside any fatbin: a cubin, a cubin in a zstd frame, or PTX. Each is a unit of one entry. */
#ifndef CV_DEVICE_BARE_CODE_H
#define CV_DEVICE_BARE_CODE_H

#include "formats/device/finder.h"

/** How far before its header a PTX string may start. The finder's seekable stream must still have those bytes. */
#define CV_BARE_LOOK_BACK ((size_t)512)

/* Each adds any code at @offset to @finder and gives the @size to move on by; or fails and adds nothing. */
CV_MUST_CHECK int cv_bare_cubin_read(struct cv_finder *finder, uint64_t offset, uint64_t *size, struct cv_error *err);
CV_MUST_CHECK int cv_bare_frame_read(struct cv_finder *finder, uint64_t offset, uint64_t *size, struct cv_error *err);
CV_MUST_CHECK int cv_bare_ptx_read(struct cv_finder *finder, uint64_t offset, uint64_t *size, struct cv_error *err);

/* Each adds the first cubin or module of a file of its kind, and sets its *@end. False for any other file. */
bool cv_bare_cubin_read_file(struct cv_finder *finder, uint64_t *end);
bool cv_bare_ptx_read_file(struct cv_finder *finder, uint64_t *end);

#endif
