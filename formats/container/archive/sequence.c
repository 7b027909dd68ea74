#include "formats/container/archive/sequence.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "formats/base/alloc.h"

#define STREAM_BLOCK (128 * CV_KIB)
/* In a file only the headers are read, and most of a larger block would be skipped. */
#define FILE_BLOCK (8 * CV_KIB)

struct sequence {
	const struct cv_sequence_format *format;
	struct cv_archive_visitor *visitor;
	struct cv_stream *in;
	struct archive *archive;
	locale_t locale; /* for reading headers; NULL for the C locale */
	uint8_t *block;
	uint64_t supplied; /* bytes given to libarchive, or skipped for it */
	uint64_t last_end;
	bool ended;		      /* inside the padding of a member */
	bool skipped;		      /* the current member, which libarchive lets one do only once */
	struct cv_error source_error; /* libarchive would overwrite its text */
	bool source_error_reached;
	struct cv_error fatal; /* met inside a member */
};

struct member {
	struct cv_stream stream;
	struct sequence *sequence;
	uint64_t pulled;
	uint64_t hole_end; /* zeros lie between @pulled and here, then @block */
	struct cv_slice block;
	bool last_block_seen;
};

static void cv_sequence_cleanup(struct sequence *sequence)
{
	archive_read_free(sequence->archive);
	if (sequence->locale)
		freelocale(sequence->locale);
	free(sequence->block);
}

static la_ssize_t supply(struct archive *archive, void *context, const void **block)
{
	struct sequence *sequence = context;
	struct cv_stream *in = sequence->in;
	struct cv_fd_stream file;
	size_t size = 0;

	(void)archive;
	if (in->fd >= 0)
		cv_fd_stream_init(&file, in->fd, in->fd_offset + sequence->supplied,
				  CV_MIN(FILE_BLOCK, in->size - sequence->supplied));
	if (!sequence->source_error.code)
		sequence->source_error.code = cv_stream_read(in->fd >= 0 ? &file.stream : in, sequence->block,
							     STREAM_BLOCK, &size, &sequence->source_error);
	*block = sequence->block;
	sequence->supplied += size;
	sequence->source_error_reached = sequence->source_error.code && !size;
	return sequence->source_error_reached ? -1 : (la_ssize_t)size;
}

static la_int64_t skip(struct archive *archive, void *context, la_int64_t request)
{
	struct sequence *sequence = context;
	uint64_t size = CV_MIN((uint64_t)request, sequence->in->size - sequence->supplied);

	(void)archive;
	sequence->supplied += size;
	return (la_int64_t)size;
}

static uint64_t position(const struct sequence *sequence)
{
	return (uint64_t)CV_MAX(archive_filter_bytes(sequence->archive, 0), 0);
}

/* Turns libarchive's failure to find @part at @offset into ours. */
static int explain(const struct sequence *sequence, uint64_t offset, const char *part, struct cv_error *err)
{
	const char *text = archive_error_string(sequence->archive);

	if (sequence->source_error_reached) {
		*err = sequence->source_error;
		return CV_MIN(err->code, -1);
	}
	/* libarchive also says ENOMEM of a header that merely declares too much. */
	if (archive_errno(sequence->archive) == ENOMEM && errno == ENOMEM)
		cv_alloc_fail();
	if (text && strcasestr(text, "truncated"))
		return cv_error_set(err, CV_ETRUNCATED,
				    "offset 0x%" PRIx64 ": expected a whole %s %s, but the archive ends at 0x%" PRIx64,
				    offset, sequence->format->name, part, sequence->supplied);
	return cv_error_set(err, CV_ECORRUPT, "offset 0x%" PRIx64 ": expected a valid %s %s: %.*s", offset,
			    sequence->format->name, part, text ? (int)strcspn(text, "\n") : 9,
			    text ? text : "malformed");
}

static int next_block(struct member *member, struct cv_error *err)
{
	struct sequence *sequence = member->sequence;
	const void *bytes = NULL;
	size_t size = 0;
	la_int64_t offset = 0;
	int status = archive_read_data_block(sequence->archive, &bytes, &size, &offset);

	if (status == ARCHIVE_EOF) {
		member->last_block_seen = true;
		member->hole_end = member->stream.size == CV_SIZE_UNKNOWN ? 0 : member->stream.size;
		return 0;
	}
	if (status != ARCHIVE_OK) {
		int code = explain(sequence, position(sequence), "member", err);

		if (status == ARCHIVE_FATAL)
			sequence->fatal = *err;
		return code;
	}
	if (offset < 0 || (uint64_t)offset < member->pulled || (uint64_t)offset + size > member->stream.size)
		return cv_error_set(err, CV_ECORRUPT,
				    "offset 0x%" PRIx64 ": expected the member's pieces in order and within its size",
				    member->pulled);
	member->hole_end = (uint64_t)offset;
	member->block = (struct cv_slice){ bytes, size };
	return 0;
}

static int pull(struct cv_stream *stream, uint8_t *buffer, size_t capacity, size_t *size, struct cv_error *err)
{
	struct member *member = (struct member *)stream;
	const struct cv_expansion *expansion = &member->sequence->visitor->expansion;

	/* Asking for more would blame the member for padding that the archive lacks. */
	if (member->pulled == stream->size && member->sequence->format->stores_plain)
		return 0;
	while (member->hole_end <= member->pulled && !member->block.size && !member->last_block_seen)
		CV_TRY(next_block(member, err));

	bool in_hole = member->hole_end > member->pulled;

	*size = (size_t)CV_MIN(capacity, in_hole ? member->hole_end - member->pulled : member->block.size);
	if (in_hole) {
		memset(buffer, 0, *size);
	} else if (*size) {
		memcpy(buffer, member->block.data, *size);
		member->block = (struct cv_slice){ member->block.data + *size, member->block.size - *size };
	}
	member->pulled += *size;
	return in_hole || !member->sequence->format->stores_plain ? expansion->charge(expansion->budget, *size, err) :
								    0;
}

static struct cv_archive_entry describe(struct archive_entry *header)
{
	struct cv_archive_entry entry = { .name = archive_entry_pathname(header), .type = CV_NODE_SPECIAL };
	mode_t type = archive_entry_filetype(header);

	if (!entry.name)
		entry.name = archive_entry_pathname_utf8(header);
	if (!entry.name)
		entry.name = "";
	if (archive_entry_hardlink(header) && archive_entry_size(header) <= 0) {
		entry.type = CV_NODE_HARDLINK;
		entry.link = archive_entry_hardlink(header);
	} else if (type == AE_IFLNK) {
		entry.type = CV_NODE_SYMLINK;
		entry.link = archive_entry_symlink(header) ? archive_entry_symlink(header) : "";
	} else if (type == AE_IFDIR) {
		entry.type = CV_NODE_DIRECTORY;
	} else if (type == AE_IFREG || type == 0) {
		entry.type = CV_NODE_FILE;
	}
	return entry;
}

/* An archive that ends in the padding of a whole member, as umoci's layers do, has only ended early. */
static int skip_member(struct sequence *sequence, struct archive_entry *header, uint64_t start, struct cv_error *err)
{
	sequence->skipped = true;
	if (archive_read_data_skip(sequence->archive) >= ARCHIVE_WARN)
		return 0;
	sequence->ended = sequence->format->check_end && !archive_entry_sparse_count(header) &&
			  sequence->supplied - start >= (uint64_t)archive_entry_size(header);
	return sequence->ended ? 0 : explain(sequence, start, "member", err);
}

static int visit_file(struct sequence *sequence, struct archive_entry *header, struct cv_archive_entry entry,
		      struct cv_error *err)
{
	struct cv_archive_visitor *visitor = sequence->visitor;
	const struct cv_stream *in = sequence->in;
	uint64_t size = (uint64_t)CV_MAX(archive_entry_size(header), 0);
	uint64_t start = position(sequence);

	entry.expands = !sequence->format->stores_plain || archive_entry_sparse_count(header);
	if (in->fd >= 0 && !entry.expands) {
		/* A pax header can declare more than the member stores, which must not reach into its neighbours. */
		int skipped = skip_member(sequence, header, start, &sequence->fatal);
		uint64_t end = skipped < 0 || sequence->ended ? in->size : position(sequence);
		struct cv_extent extent = { .offset = start, .stored_size = CV_MIN(size, end - start), .size = size };

		entry.extent = &extent;
		CV_TRY(visitor->entry(visitor, &entry, err));
	} else {
		struct member member = { .sequence = sequence };

		cv_stream_init(&member.stream, pull, archive_entry_size_is_set(header) ? size : CV_SIZE_UNKNOWN);
		entry.data = &member.stream;
		CV_TRY(visitor->entry(visitor, &entry, err));
	}
	if (sequence->fatal.code)
		*err = sequence->fatal;
	return sequence->fatal.code;
}

static int visit(struct sequence *sequence, struct archive_entry *header, struct cv_error *err)
{
	struct cv_archive_visitor *visitor = sequence->visitor;
	struct cv_archive_entry entry = describe(header);
	const char *twin = archive_entry_hardlink(header);
	uint64_t start = position(sequence);

	sequence->skipped = false;
	if (entry.type != CV_NODE_FILE)
		CV_TRY(visitor->entry(visitor, &entry, err));
	else if (!sequence->format->is_own || !sequence->format->is_own(entry.name))
		CV_TRY(visit_file(sequence, header, entry, err));
	/* cpio stores the bytes with the last of a file's names, and calls it a link to the first. */
	if (entry.type == CV_NODE_FILE && twin)
		CV_TRY(visitor->entry(
			visitor,
			&(struct cv_archive_entry){ .name = twin, .type = CV_NODE_HARDLINK, .link = entry.name }, err));
	if (!sequence->skipped)
		CV_TRY(skip_member(sequence, header, start, err));
	sequence->last_end = sequence->ended ? sequence->supplied : position(sequence);
	return 0;
}

/* In the C locale libarchive cannot convert a name that is not ASCII, and leaves its bytes alone, as is wanted. */
static bool is_name_warning(struct archive *archive)
{
	const char *text = archive_error_string(archive);

	return text && strstr(text, "converted");
}

static int next_header(struct sequence *sequence, struct archive_entry **header)
{
	locale_t usual = uselocale(sequence->locale);

	errno = 0;

	int status = archive_read_next_header(sequence->archive, header);

	uselocale(usual);
	return status;
}

static int read_entries(struct sequence *sequence, struct cv_error *err)
{
	bool searching = false;

	while (!sequence->ended) {
		struct archive_entry *header;
		uint64_t start = position(sequence);
		int status = next_header(sequence, &header);

		if (status == ARCHIVE_EOF)
			return 0;
		if (status < ARCHIVE_WARN)
			return explain(sequence, start, "header", err);
		/* After a bad header every block is tried in turn, and one report does for the run. */
		if ((status == ARCHIVE_RETRY && !searching) ||
		    (status == ARCHIVE_WARN && !is_name_warning(sequence->archive))) {
			explain(sequence, start, "header", err);
			CV_TRY(sequence->visitor->damage(sequence->visitor, err));
		}
		searching = status == ARCHIVE_RETRY;
		if (searching && position(sequence) == start)
			return explain(sequence, start, "header", err);
		if (searching)
			sequence->last_end = start;
		else
			CV_TRY(visit(sequence, header, err));
	}
	return 0;
}

int cv_sequence_read(const struct cv_sequence_format *format, struct cv_stream *in, struct cv_archive_visitor *visitor,
		     struct cv_error *err)
{
	CV_AUTO(sequence) struct sequence sequence = { .format = format, .visitor = visitor, .in = in };

	sequence.block = cv_alloc_resize(NULL, STREAM_BLOCK, 1);
	if (format->needs_utf8_locale)
		sequence.locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	sequence.archive = archive_read_new();
	if (!sequence.archive || format->enable(sequence.archive) != ARCHIVE_OK)
		cv_alloc_fail();
	errno = 0;
	if (archive_read_open2(sequence.archive, &sequence, NULL, supply, in->fd >= 0 ? skip : NULL, NULL) !=
	    ARCHIVE_OK)
		return explain(&sequence, 0, "header", err);
	CV_TRY(read_entries(&sequence, err));
	if (sequence.source_error.code) {
		*err = sequence.source_error;
		return CV_MIN(err->code, -1);
	}
	return format->check_end ? format->check_end(sequence.last_end, sequence.supplied, err) : 0;
}
