#include "scanner/cli/listing.h"

#include "formats/base/text.h"

/* A listing that goes to a pipe is still read by people. */
#define PIPE_WIDTH 100

int cv_listing_open(struct cv_destination *destination, const struct cv_options *options, bool *json,
		    struct cv_error *err)
{
	*json = options->format ? cv_text_equal(options->format, "json") : cv_text_ends(options->output, ".json");
	CV_TRY(cv_destination_open(destination, options->output, err));
	destination->out.width = destination->out.width ?: PIPE_WIDTH;
	return 0;
}
