/* The header of an RPM package: a table of tagged values. A package file has one, and the database one for each. */
#ifndef CV_PACKAGE_RPM_HEADER_H
#define CV_PACKAGE_RPM_HEADER_H

#include "formats/base/buffer.h"
#include "formats/base/cursor.h"

/** The tags that are read. */
enum cv_rpm_tag {
	CV_RPM_NAME,
	CV_RPM_VERSION,
	CV_RPM_RELEASE,
	CV_RPM_EPOCH,
	CV_RPM_VENDOR,
	CV_RPM_LICENSE,
	CV_RPM_PACKAGER,
	CV_RPM_URL,
	CV_RPM_ARCH,
	CV_RPM_SOURCE,
	CV_RPM_PROVIDE_NAMES,
	CV_RPM_REQUIRE_FLAGS,
	CV_RPM_REQUIRE_NAMES,
	CV_RPM_REQUIRE_VERSIONS,
	CV_RPM_DIRECTORY_INDEXES,
	CV_RPM_BASE_NAMES,
	CV_RPM_DIRECTORY_NAMES,
	CV_RPM_MODULE,
	CV_RPM_TAGS,
};

/** A list of strings or of numbers, all of which lie inside @bytes. */
struct cv_rpm_value {
	uint32_t count; /* 0 when the header lacks the tag, or gives it another type than rpm does */
	struct cv_cursor bytes;
};

struct cv_rpm_header {
	struct cv_rpm_value values[CV_RPM_TAGS];
};

/** Reads the header at @in, which starts with its number of tags, and moves past it. @header borrows the bytes. */
CV_MUST_CHECK int cv_rpm_header_read(struct cv_rpm_header *header, struct cv_cursor *in, struct cv_error *err);

/** Appends @header in the same format, with only the tags that are read. */
void cv_rpm_header_write(const struct cv_rpm_header *header, struct cv_buffer *out);

/** Takes the next string of @value; "" when it has no more. */
const char *cv_rpm_next_string(struct cv_rpm_value *value) CV_NEVER_NULL;

/** Takes the next number of @value; 0 when it has no more. */
uint32_t cv_rpm_next_number(struct cv_rpm_value *value);

/** The string under @tag; NULL when it is absent or empty. */
const char *cv_rpm_header_text(const struct cv_rpm_header *header, enum cv_rpm_tag tag);

#endif
