#include "formats/device/sink.h"

int cv_sink_offer(struct cv_finder *finder, const struct cv_unit *unit, const struct cv_entry *entry,
		  struct cv_payload payload, struct cv_error *err)
{
	struct cv_code_sink *sink = finder->context->sink;
	struct cv_payload_stream plain;

	if (!sink)
		return 0;
	cv_payload_stream_init(&plain, finder, payload);

	int status =
		sink->take(sink, &(struct cv_code_piece){ finder->context->path, unit, entry }, &plain.stream, err);

	return status == CV_EOUTPUT ? cv_finder_fail(finder, err) : status;
}
