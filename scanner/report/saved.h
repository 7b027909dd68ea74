/* Reads a saved JSON report of "cuvet scan" back into an inventory. */
#ifndef CV_REPORT_SAVED_H
#define CV_REPORT_SAVED_H

#include "formats/base/limits.h"
#include "formats/base/stream.h"
#include "formats/model/inventory.h"

/** Whether @head, the first bytes of an input, starts a JSON document, which can then only be a report. */
bool cv_saved_probe(struct cv_slice head);

/** Adds the report in @in to @inventory, with its inputs in @role. Fails with the place in the report. */
CV_MUST_CHECK int cv_saved_read(struct cv_inventory *inventory, struct cv_stream *in, enum cv_role role,
				const struct cv_limits *limits, struct cv_error *err);

#endif
