/* glibc's /etc/ld.so.cache, in the old format, the new one, or one after the other; in either byte order. */
#ifndef CV_CONTAINER_LD_CACHE_H
#define CV_CONTAINER_LD_CACHE_H

#include "formats/model/volume.h"

/** Sets the cache of @system, whose strings borrow @bytes. On failure it has none. */
CV_MUST_CHECK int cv_ld_cache_read(struct cv_system *system, struct cv_arena *arena, struct cv_slice bytes,
				   struct cv_error *err);

#endif
