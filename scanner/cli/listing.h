/* What "cuvet targets" and "cuvet rules" share: the choice between text and JSON, and where the listing goes. */
#ifndef CV_CLI_LISTING_H
#define CV_CLI_LISTING_H

#include "scanner/cli/destination.h"
#include "scanner/cli/options.h"

/** Opens -o or standard output, and says whether --format asks for JSON. Finish with cv_destination_commit. */
CV_MUST_CHECK int cv_listing_open(struct cv_destination *destination, const struct cv_options *options, bool *json,
				  struct cv_error *err);

#endif
