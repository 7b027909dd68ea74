#include "formats/container/archive/zip_salvage.h"

#include <string.h>

#include "formats/base/text.h"
#include "formats/container/archive/records.h"
#include "formats/container/archive/zip_header.h"

/* APPNOTE.TXT 4.3.9 and 4.4.4. */
#define FLAG_ENCRYPTED 1
#define FLAG_DESCRIPTOR 8
#define DESCRIPTOR "PK\7\10"
#define LONGEST_DESCRIPTOR 24

/* Small, since most members are, and each search starts afresh. */
#define SEARCH_BLOCK (4 * CV_KIB)

static struct cv_cursor over(const struct cv_buffer *bytes)
{
	return cv_cursor_over((struct cv_slice){ (const uint8_t *)bytes->data, bytes->size }, 0);
}

/* A member that was written to a pipe ends at the first descriptor that gives its own distance as the stored size. */
static int find_descriptor(struct cv_records *records, struct cv_zip_header *header, struct cv_error *err)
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
			if (cv_zip_parse_sizes(&in, header->size_width, extent, err) == 0 &&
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
	struct cv_zip_header header;
	struct cv_extent *extent = &header.extent;
	struct cv_error problem;

	CV_TRY(cv_records_read(records, CV_ZIP_HEADER_SIZE, "local header", bytes, err));
	CV_TRY(cv_zip_header_parse(over(bytes), &header, err));
	CV_TRY(cv_records_read(records, header.name_size, "name", name, err));
	CV_TRY(cv_records_read(records, header.extra_size, "extra fields", bytes, err));
	CV_TRY(cv_zip_header_parse_extra(over(bytes), &header, err));
	extent->offset = records->offset;
	if (header.flags & FLAG_DESCRIPTOR) {
		CV_TRY(find_descriptor(records, &header, err));
	} else {
		extent->stored_size = CV_MIN(extent->stored_size, records->in->size - extent->offset);
		records->offset += extent->stored_size;
	}

	struct cv_archive_entry entry = { .name = name->data, .type = CV_NODE_FILE };

	if (cv_text_ends(entry.name, "/"))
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
