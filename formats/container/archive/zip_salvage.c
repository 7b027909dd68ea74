#include "formats/container/archive/zip_salvage.h"

#include <string.h>

#include "formats/base/text.h"
#include "formats/container/archive/records.h"

/* APPNOTE.TXT 4.3.7, 4.3.9, 4.4.4, 4.4.5 and 4.5.3. */
#define HEADER_SIZE 30
#define FLAG_ENCRYPTED 1
#define FLAG_DESCRIPTOR 8
#define DESCRIPTOR "PK\7\10"
#define LONGEST_DESCRIPTOR 24
#define ZIP64_FIELD 1

/* Small, since most members are, and each search starts afresh. */
#define SEARCH_BLOCK (4 * CV_KIB)

static const struct {
	unsigned number;
	const struct cv_codec *codec;
} methods[] = {
	{ 0, NULL }, { 8, &cv_codec_deflate }, { 12, &cv_codec_bzip2 }, { 93, &cv_codec_zstd }, { 95, &cv_codec_xz },
};

struct local_header {
	uint16_t flags;
	uint16_t method;
	uint16_t name_size;
	uint16_t extra_size;
	size_t size_width; /* of the sizes in a descriptor */
	struct cv_extent extent;
};

int cv_zip_set_method(struct cv_extent *extent, unsigned method, bool encrypted, struct cv_error *err)
{
	if (encrypted)
		return cv_error_set(err, CV_EUNSUPPORTED, "offset 0x0: cannot read an encrypted zip member");
	for (size_t i = 0; i < CV_COUNT(methods); i++) {
		if (methods[i].number == method) {
			extent->codec = methods[i].codec;
			return 0;
		}
	}
	return cv_error_set(err, CV_EUNSUPPORTED,
			    "offset 0x0: expected a stored, deflate, bzip2, zstd or xz member, found zip method %u",
			    method);
}

static struct cv_cursor over(const struct cv_buffer *bytes)
{
	return cv_cursor_over((struct cv_slice){ (const uint8_t *)bytes->data, bytes->size }, 0);
}

static int parse_sizes(struct cv_cursor *in, size_t width, struct cv_extent *extent, struct cv_error *err)
{
	CV_TRY(cv_cursor_u32(in, "CRC", &extent->crc, err));
	CV_TRY(cv_cursor_uint(in, width, "stored size", &extent->stored_size, err));
	return cv_cursor_uint(in, width, "size", &extent->size, err);
}

static int parse_header(struct cv_cursor in, struct local_header *header, struct cv_error *err)
{
	if (!cv_slice_has(in.bytes, 0, CV_ZIP_LOCAL_HEADER, 4))
		return cv_error_set(err, CV_ECORRUPT, "expected a local header");
	CV_TRY(cv_cursor_skip(&in, 6, "magic and version", err));
	CV_TRY(cv_cursor_u16(&in, "flags", &header->flags, err));
	CV_TRY(cv_cursor_u16(&in, "method", &header->method, err));
	CV_TRY(cv_cursor_skip(&in, 4, "time", err));
	CV_TRY(parse_sizes(&in, sizeof(uint32_t), &header->extent, err));
	CV_TRY(cv_cursor_u16(&in, "name size", &header->name_size, err));
	return cv_cursor_u16(&in, "extra size", &header->extra_size, err);
}

static int parse_extra(struct cv_cursor in, struct local_header *header, struct cv_error *err)
{
	while (cv_cursor_left(&in) >= 2 * sizeof(uint16_t)) {
		struct cv_cursor field;
		uint16_t id;
		uint16_t size;

		CV_TRY(cv_cursor_u16(&in, "field", &id, err));
		CV_TRY(cv_cursor_u16(&in, "field size", &size, err));
		CV_TRY(cv_cursor_take(&in, size, "field", &field, err));
		if (id == ZIP64_FIELD) {
			header->size_width = sizeof(uint64_t);
			CV_TRY(cv_cursor_u64(&field, "size", &header->extent.size, err));
			return cv_cursor_u64(&field, "stored size", &header->extent.stored_size, err);
		}
	}
	return 0;
}

/* A member that was written to a pipe ends at the first descriptor that gives its own distance as the stored size. */
static int find_descriptor(struct cv_records *records, struct local_header *header, struct cv_error *err)
{
	CV_AUTO(buffer) struct cv_buffer block = { 0 };
	struct cv_extent *extent = &header->extent;

	do {
		uint64_t start = records->offset;

		CV_TRY(cv_records_try(records, SEARCH_BLOCK, &block, err));
		for (char *at = block.data; (at = memmem(at, block.size - (size_t)(at - block.data), DESCRIPTOR, 4));
		     at++) {
			struct cv_cursor in = over(&block);

			in.position = (size_t)(at - block.data) + 4;
			if (parse_sizes(&in, header->size_width, extent, err) == 0 &&
			    extent->stored_size == start + (size_t)(at - block.data) - extent->offset) {
				records->offset = start + in.position;
				return 0;
			}
		}
		records->offset -= CV_MIN(block.size, LONGEST_DESCRIPTOR);
	} while (block.size == SEARCH_BLOCK);
	return cv_error_set(err, CV_ETRUNCATED, "expected a data descriptor");
}

static int salvage_member(struct cv_records *records, struct cv_buffer *bytes, struct cv_buffer *name,
			  struct cv_error *err)
{
	struct local_header header = { .size_width = sizeof(uint32_t), .extent.has_crc = true };
	struct cv_extent *extent = &header.extent;
	struct cv_error problem;

	CV_TRY(cv_records_read(records, HEADER_SIZE, "local header", bytes, err));
	CV_TRY(parse_header(over(bytes), &header, err));
	CV_TRY(cv_records_read(records, header.name_size, "name", name, err));
	CV_TRY(cv_records_read(records, header.extra_size, "extra fields", bytes, err));
	CV_TRY(parse_extra(over(bytes), &header, err));
	extent->offset = records->offset;
	if (header.flags & FLAG_DESCRIPTOR) {
		CV_TRY(find_descriptor(records, &header, err));
	} else {
		extent->stored_size = CV_MIN(extent->stored_size, records->in->size - extent->offset);
		records->offset += extent->stored_size;
	}

	struct cv_archive_entry entry = { .name = name->data, .type = CV_NODE_FILE };

	if (cv_text_ends(entry.name, "/") && !extent->size)
		entry.type = CV_NODE_DIRECTORY;
	else if (cv_zip_set_method(extent, header.method, header.flags & FLAG_ENCRYPTED, &problem) < 0)
		entry.problem = &problem;
	else
		entry.extent = extent;
	return records->visitor->entry(records->visitor, &entry, err);
}

void cv_zip_salvage(struct cv_stream *in, uint64_t start, struct cv_archive_visitor *visitor)
{
	CV_AUTO(buffer) struct cv_buffer bytes = { 0 };
	CV_AUTO(buffer) struct cv_buffer name = { 0 };
	struct cv_records records = { in, visitor, start };
	struct cv_error stop;

	while (salvage_member(&records, &bytes, &name, &stop) == 0)
		continue;
}
