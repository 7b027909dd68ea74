#include "formats/base/limits.h"

#include <inttypes.h>

const struct cv_limit_row cv_limit_rows[CV_LIMIT_COUNT] = {
	/* A wheel in a conda package in a gzipped layer of a gzipped save is seven deep. */
	[CV_LIMIT_DEPTH] = { "max-depth", 16, "containers and compressions inside one another" },
	/* Real archives expand less than tenfold as a whole, device code included. */
	[CV_LIMIT_EXPANSION] = { "max-expansion", 200, "times its own size that an input may expand to" },
	/* The largest images hold about half a million. */
	[CV_LIMIT_MEMBERS] = { "max-members", 2000000, "files, links and directories in one input" },
	/* PATH_MAX on Linux. */
	[CV_LIMIT_NAME] = { "max-name", 4096, "bytes in a member's name or a link's target" },
	/* What Linux follows in one lookup. */
	[CV_LIMIT_LINK_HOPS] = { "max-link-hops", 40, "symbolic links followed for one path" },
	/* NCCL has single cubins of 127 MiB. */
	[CV_LIMIT_PAYLOAD] = { "max-payload", 2 * CV_GIB, "bytes that one cubin, PTX module or table may declare" },
	/* The dpkg status file of a full desktop is 5 MB. */
	[CV_LIMIT_METADATA] = { "max-metadata", 64 * CV_MIB, "bytes in one manifest or package metadata file" },
	/* cuFFT holds 24,000. */
	[CV_LIMIT_UNITS] = { "max-units", 250000, "fatbin entries, cubins and PTX modules in one file" },
	/* What zstd -22 and --long use. */
	[CV_LIMIT_WINDOW] = { "max-window", 128 * CV_MIB, "bytes of history that a zstd or xz stream may need" },
};

struct cv_limits cv_limits_default(void)
{
	struct cv_limits limits;

	for (size_t i = 0; i < CV_LIMIT_COUNT; i++)
		limits.value[i] = cv_limit_rows[i].initial;
	return limits;
}

int cv_limits_check(const struct cv_limits *limits, enum cv_limit limit, uint64_t amount, const char *what,
		    struct cv_error *err)
{
	if (amount <= limits->value[limit])
		return 0;
	return cv_error_set(err, CV_ELIMIT, "%s is %" PRIu64 ", past the limit of %" PRIu64 " (--%s)", what, amount,
			    limits->value[limit], cv_limit_rows[limit].flag);
}
