/* tar in its V7, ustar, GNU and pax forms, sparse members included. */
#include <archive.h>
#include <inttypes.h>

#include "formats/container/archive/sequence.h"

/* POSIX.1-2017, pax, "ustar Interchange Format". */
#define BLOCK_SIZE ((size_t)512)
#define CHECKSUM_OFFSET ((size_t)148)
#define CHECKSUM_SIZE ((size_t)8)
#define MAGIC_OFFSET 257

/* V7 has no magic: only the sum of the header's bytes, in which its own field counts as spaces. */
static bool checksum_holds(struct cv_slice head)
{
	size_t at = CHECKSUM_OFFSET;
	size_t end = CHECKSUM_OFFSET + CHECKSUM_SIZE;
	size_t declared = 0;
	size_t sum = CHECKSUM_SIZE * ' ';

	if (head.size < BLOCK_SIZE)
		return false;
	while (at < end && head.data[at] == ' ')
		at++;
	for (; at < end && head.data[at] >= '0' && head.data[at] <= '7'; at++)
		declared = declared * 8 + (size_t)(head.data[at] - '0');
	if (!declared || at == end || (head.data[at] != '\0' && head.data[at] != ' '))
		return false;
	for (size_t i = 0; i < BLOCK_SIZE; i++)
		sum += i < CHECKSUM_OFFSET || i >= end ? head.data[i] : 0;
	/* Text never has the NUL that ends a short name, or pads the header. */
	return sum == declared && !head.data[BLOCK_SIZE - 1];
}

static bool probe(struct cv_slice head)
{
	return cv_slice_has(head, MAGIC_OFFSET, "ustar\00000", 8) || cv_slice_has(head, MAGIC_OFFSET, "ustar  \0", 8) ||
	       checksum_holds(head);
}

static int enable(struct archive *archive)
{
	int status = archive_read_support_format_tar(archive);

	return status == ARCHIVE_OK ? archive_read_set_options(archive, "tar:read_concatenated_archives,tar:!mac-ext") :
				      status;
}

/* To libarchive, a tar that is cut between two members has simply ended. */
static int check_end(uint64_t last_end, uint64_t size, struct cv_error *err)
{
	if (size - last_end >= 2 * BLOCK_SIZE)
		return 0;
	return cv_error_set(err, CV_ETRUNCATED,
			    "offset 0x%" PRIx64 ": expected a tar header or " CV_TAR_END ", but the archive ends",
			    last_end);
}

static int read_tar(struct cv_stream *in, struct cv_archive_visitor *visitor, struct cv_error *err)
{
	static const struct cv_sequence_format format = {
		.name = "tar",
		.enable = enable,
		.stores_plain = true,
		.check_end = check_end,
	};

	return cv_sequence_read(&format, in, visitor, err);
}

const struct cv_archive_format cv_archive_tar = { "tar", probe, CV_ARCHIVE_PREFERS_FILE, read_tar };
