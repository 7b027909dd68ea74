/* Reads the directory of --advisories. */
#ifndef CV_CLI_ADVISORIES_H
#define CV_CLI_ADVISORIES_H

#include "rules/component/advisory.h"
#include "scanner/cli/options.h"

/** *@out is NULL without the option. Names on standard error what was not understood. Fails without any bulletin. */
CV_MUST_CHECK int cv_advisories_load(const struct cv_advisories **out, const struct cv_options *options,
				     struct cv_error *err);

#endif
