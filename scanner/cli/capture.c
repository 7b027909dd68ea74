#include "scanner/cli/capture.h"

int cv_capture_run(const struct cv_options *options, struct cv_error *err)
{
	(void)options;
	return cv_error_set(err, CV_EUNSUPPORTED, "--capture is not built yet");
}
