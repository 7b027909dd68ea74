/* ar in its GNU and BSD forms: static libraries and Debian packages. */
#include <archive.h>
#include <inttypes.h>
#include <string.h>

#include "formats/base/text.h"
#include "formats/container/archive/sequence.h"

#define MAGIC "!<arch>\n"
#define MAGIC_SIZE (sizeof(MAGIC) - 1)

static bool probe(struct cv_slice head)
{
	return cv_slice_has(head, 0, MAGIC, MAGIC_SIZE);
}

/* The tables of symbols and of long names. */
static bool is_own(const char *name)
{
	return name[0] == '/' || cv_text_starts(name, "__.SYMDEF");
}

/* To libarchive, an archive that is cut inside a header has simply ended. */
static int check_end(uint64_t last_end, uint64_t size, struct cv_error *err)
{
	last_end = CV_MAX(last_end, MAGIC_SIZE);
	if (size <= last_end)
		return 0;
	return cv_error_set(err, CV_ETRUNCATED,
			    "offset 0x%" PRIx64 ": expected an ar header of 60 bytes, %" PRIu64 " remain", last_end,
			    size - last_end);
}

static int read_ar(struct cv_stream *in, struct cv_archive_visitor *visitor, struct cv_error *err)
{
	static const struct cv_sequence_format format = {
		.name = "ar",
		.enable = archive_read_support_format_ar,
		.stores_plain = true,
		.is_own = is_own,
		.check_end = check_end,
	};

	return cv_sequence_read(&format, in, visitor, err);
}

const struct cv_archive_format cv_archive_ar = { "ar", probe, CV_ARCHIVE_PREFERS_FILE, read_ar };
