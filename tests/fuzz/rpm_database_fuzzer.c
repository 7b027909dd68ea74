/* rpm's database in any format. What is kept of it must read back. */
#include "formats/package/rpm_database.h"
#include "formats/package/rpm_header.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(buffer) struct cv_buffer kept = { 0 };
	struct cv_rpm_header header;
	struct cv_error err;

	if (cv_rpm_database_condense((struct cv_slice){ data, size }, &kept, &err) < 0)
		return 0;
	for (struct cv_cursor in = { .bytes = { (const uint8_t *)kept.data, kept.size } }; cv_cursor_left(&in);) {
		if (kept.size > size || cv_rpm_header_read(&header, &in, &err) < 0)
			__builtin_trap();
	}
	return 0;
}
