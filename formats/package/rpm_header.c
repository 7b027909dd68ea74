#include "formats/package/rpm_header.h"

#include <endian.h>

#define INDEX_ENTRY_SIZE 16

/* rpm, include/rpm/rpmtag.h and docs/manual/format.md. */
enum { TYPE_INT32 = 4, TYPE_STRING = 6, TYPE_STRING_ARRAY = 8 };

static const struct {
	uint32_t number;
	uint32_t type;
} tags[CV_RPM_TAGS] = {
	[CV_RPM_NAME] = { 1000, TYPE_STRING },
	[CV_RPM_VERSION] = { 1001, TYPE_STRING },
	[CV_RPM_RELEASE] = { 1002, TYPE_STRING },
	[CV_RPM_EPOCH] = { 1003, TYPE_INT32 },
	[CV_RPM_VENDOR] = { 1011, TYPE_STRING },
	[CV_RPM_LICENSE] = { 1014, TYPE_STRING },
	[CV_RPM_PACKAGER] = { 1015, TYPE_STRING },
	[CV_RPM_URL] = { 1020, TYPE_STRING },
	[CV_RPM_ARCH] = { 1022, TYPE_STRING },
	[CV_RPM_SOURCE] = { 1044, TYPE_STRING },
	[CV_RPM_PROVIDE_NAMES] = { 1047, TYPE_STRING_ARRAY },
	[CV_RPM_REQUIRE_FLAGS] = { 1048, TYPE_INT32 },
	[CV_RPM_REQUIRE_NAMES] = { 1049, TYPE_STRING_ARRAY },
	[CV_RPM_REQUIRE_VERSIONS] = { 1050, TYPE_STRING_ARRAY },
	[CV_RPM_DIRECTORY_INDEXES] = { 1116, TYPE_INT32 },
	[CV_RPM_BASE_NAMES] = { 1117, TYPE_STRING_ARRAY },
	[CV_RPM_DIRECTORY_NAMES] = { 1118, TYPE_STRING_ARRAY },
	[CV_RPM_MODULE] = { 5096, TYPE_STRING },
};

static int read_value(struct cv_rpm_value *value, uint32_t type, const struct cv_cursor *store, uint32_t offset,
		      struct cv_error *err)
{
	uint64_t size = type == TYPE_INT32 ? (uint64_t)value->count * sizeof(uint32_t) : 0;

	for (uint32_t i = 0; type != TYPE_INT32 && i < value->count; i++) {
		const char *text;

		CV_TRY(cv_cursor_string_at(store, offset + size, "string", &text, err));
		size += strlen(text) + 1;
	}
	return cv_cursor_at(store, offset, size, "value", &value->bytes, err);
}

static int read_index_entry(struct cv_rpm_header *header, struct cv_cursor *index, const struct cv_cursor *store,
			    struct cv_error *err)
{
	uint32_t number, type, offset, count;

	CV_TRY(cv_cursor_u32(index, "tag", &number, err));
	CV_TRY(cv_cursor_u32(index, "type", &type, err));
	CV_TRY(cv_cursor_u32(index, "offset", &offset, err));
	CV_TRY(cv_cursor_u32(index, "count", &count, err));
	for (size_t tag = 0; tag < CV_RPM_TAGS; tag++) {
		struct cv_rpm_value *value = &header->values[tag];

		if (tags[tag].number != number || tags[tag].type != type || value->count || !count)
			continue;
		value->count = count;
		return read_value(value, type, store, offset, err);
	}
	return 0;
}

static uint64_t size_of_values(const struct cv_rpm_header *header)
{
	uint64_t size = 0;

	for (size_t tag = 0; tag < CV_RPM_TAGS; tag++)
		size += header->values[tag].bytes.bytes.size;
	return size;
}

int cv_rpm_header_read(struct cv_rpm_header *header, struct cv_cursor *in, struct cv_error *err)
{
	struct cv_cursor index, store;
	uint32_t count, size;

	*header = (struct cv_rpm_header){ 0 };
	in->big_endian = true;
	CV_TRY(cv_cursor_u32(in, "number of tags", &count, err));
	CV_TRY(cv_cursor_u32(in, "size of the values", &size, err));
	CV_TRY(cv_cursor_take(in, (uint64_t)count * INDEX_ENTRY_SIZE, "tags", &index, err));
	CV_TRY(cv_cursor_take(in, size, "values", &store, err));
	while (cv_cursor_left(&index))
		CV_TRY(read_index_entry(header, &index, &store, err));
	return size_of_values(header) > size ? cv_error_set(err, CV_ECORRUPT, "its values overlap") : 0;
}

static void put_number(struct cv_buffer *out, uint64_t number)
{
	cv_buffer_append(out, &(uint32_t){ htobe32((uint32_t)number) }, sizeof(uint32_t));
}

void cv_rpm_header_write(const struct cv_rpm_header *header, struct cv_buffer *out)
{
	uint64_t count = 0;
	uint64_t offset = 0;

	for (size_t tag = 0; tag < CV_RPM_TAGS; tag++)
		count += header->values[tag].count != 0;
	put_number(out, count);
	put_number(out, size_of_values(header));
	for (size_t tag = 0; tag < CV_RPM_TAGS; tag++) {
		if (!header->values[tag].count)
			continue;
		put_number(out, tags[tag].number);
		put_number(out, tags[tag].type);
		put_number(out, offset);
		put_number(out, header->values[tag].count);
		offset += header->values[tag].bytes.bytes.size;
	}
	for (size_t tag = 0; tag < CV_RPM_TAGS; tag++) {
		if (header->values[tag].count)
			cv_buffer_append(out, header->values[tag].bytes.bytes.data,
					 header->values[tag].bytes.bytes.size);
	}
}

const char *cv_rpm_next_string(struct cv_rpm_value *value)
{
	if (!value->count)
		return "";

	const char *text = (const char *)value->bytes.bytes.data + value->bytes.position;

	value->count--;
	value->bytes.position += strlen(text) + 1;
	return text;
}

uint32_t cv_rpm_next_number(struct cv_rpm_value *value)
{
	struct cv_error impossible;
	uint32_t number;

	if (!value->count || cv_cursor_u32(&value->bytes, "number", &number, &impossible) < 0)
		return 0;
	value->count--;
	return number;
}

const char *cv_rpm_header_text(const struct cv_rpm_header *header, enum cv_rpm_tag tag)
{
	struct cv_rpm_value value = header->values[tag];
	const char *text = cv_rpm_next_string(&value);

	return *text ? text : NULL;
}
