/* Finds the places where device code might start, many bytes at a time. */
#ifndef CV_BINARY_MAGIC_H
#define CV_BINARY_MAGIC_H

#include "formats/base/cursor.h"

enum cv_magic { CV_MAGIC_FATBIN, CV_MAGIC_CUBIN, CV_MAGIC_ZSTD, CV_MAGIC_PTX, CV_MAGICS };

/** No magic is longer, so blocks that overlap by one byte less miss none. */
#define CV_MAGIC_LONGEST 8

/** The position of the first whole magic in @bytes, and which it is; their size when there is none. */
size_t cv_magic_find(struct cv_slice bytes, enum cv_magic *magic);

/** The same, as it is done on a CPU without AVX2. */
size_t cv_magic_find_portably(struct cv_slice bytes, enum cv_magic *magic);

bool cv_magic_starts(enum cv_magic magic, struct cv_slice bytes);

#endif
