/* How a caller receives the bytes of device code as it is found. */
#ifndef CV_DEVICE_SINK_H
#define CV_DEVICE_SINK_H

#include "formats/device/payload.h"

/** One whole fatbin as it is stored, or one entry of any unit, decompressed. */
struct cv_code_piece {
	const char *path;	      /* of the file that holds it */
	const struct cv_unit *unit;   /* without its section and kernels, which are not known yet */
	const struct cv_entry *entry; /* one of the unit's; NULL for the fatbin itself */
};

struct cv_code_sink {
	/**
	 * Called from any thread. It reads @bytes only if it wants them, and passes on their failure, which is damage.
	 * CV_EOUTPUT ends the run.
	 */
	int (*take)(struct cv_code_sink *sink, const struct cv_code_piece *piece, struct cv_stream *bytes,
		    struct cv_error *err);
};

/** Offers @payload to the finder's sink, if it has one, as @entry of @unit. */
CV_MUST_CHECK int cv_sink_offer(struct cv_finder *finder, const struct cv_unit *unit, const struct cv_entry *entry,
				struct cv_payload payload, struct cv_error *err);

#endif
