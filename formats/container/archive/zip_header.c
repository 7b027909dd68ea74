#include "formats/container/archive/zip_header.h"

#include <inttypes.h>

/* APPNOTE.TXT 4.4.5 and 4.5.3. */
#define ZIP64_FIELD 1

static const struct {
	unsigned number;
	const struct cv_codec *codec;
} methods[] = {
	{ 0, NULL }, { 8, &cv_codec_deflate }, { 12, &cv_codec_bzip2 }, { 93, &cv_codec_zstd }, { 95, &cv_codec_xz },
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

int cv_zip_parse_sizes(struct cv_cursor *in, size_t width, struct cv_extent *extent, struct cv_error *err)
{
	CV_TRY(cv_cursor_u32(in, "CRC", &extent->crc, err));
	CV_TRY(cv_cursor_uint(in, width, "stored size", &extent->stored_size, err));
	return cv_cursor_uint(in, width, "size", &extent->size, err);
}

int cv_zip_header_parse(struct cv_cursor in, struct cv_zip_header *header, struct cv_error *err)
{
	*header = (struct cv_zip_header){ .size_width = sizeof(uint32_t), .extent.has_crc = true };
	if (in.bytes.size < CV_ZIP_HEADER_SIZE || !cv_slice_has(in.bytes, 0, CV_ZIP_HEADER_MAGIC, 4))
		return cv_error_set(err, CV_ECORRUPT,
				    "offset 0x%" PRIx64 " of the zip: expected the member's local header",
				    in.file_offset);
	CV_TRY(cv_cursor_skip(&in, 6, "magic and version", err));
	CV_TRY(cv_cursor_u16(&in, "flags", &header->flags, err));
	CV_TRY(cv_cursor_u16(&in, "method", &header->method, err));
	CV_TRY(cv_cursor_skip(&in, 4, "time", err));
	CV_TRY(cv_zip_parse_sizes(&in, sizeof(uint32_t), &header->extent, err));
	CV_TRY(cv_cursor_u16(&in, "name size", &header->name_size, err));
	return cv_cursor_u16(&in, "extra size", &header->extra_size, err);
}

bool cv_zip_find_zip64_field(struct cv_cursor in, struct cv_cursor *field)
{
	struct cv_error ignored;
	uint16_t id, size;

	while (cv_cursor_u16(&in, "field", &id, &ignored) == 0 && cv_cursor_u16(&in, "size", &size, &ignored) == 0 &&
	       cv_cursor_take(&in, size, "field", field, &ignored) == 0) {
		if (id == ZIP64_FIELD)
			return true;
	}
	return false;
}

int cv_zip_header_parse_extra(struct cv_cursor in, struct cv_zip_header *header, struct cv_error *err)
{
	struct cv_cursor field;

	if (!cv_zip_find_zip64_field(in, &field))
		return 0;
	header->size_width = sizeof(uint64_t);
	CV_TRY(cv_cursor_u64(&field, "size", &header->extent.size, err));
	return cv_cursor_u64(&field, "stored size", &header->extent.stored_size, err);
}
