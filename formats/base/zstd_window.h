/* The limit on a zstd frame's history, which archives and device code share. */
#ifndef CV_BASE_ZSTD_WINDOW_H
#define CV_BASE_ZSTD_WINDOW_H

#include <stdint.h>
#include <zstd.h>

/** Has @decoder refuse a frame that needs more than @window bytes, rounded down to a size that zstd can enforce. */
static inline void cv_zstd_limit_window(ZSTD_DCtx *decoder, uint64_t window)
{
	ZSTD_bounds bounds = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax);
	int log = bounds.lowerBound;

	while (log < bounds.upperBound && window >> log > 1)
		log++;
	ZSTD_DCtx_setParameter(decoder, ZSTD_d_windowLogMax, log);
}

#endif
