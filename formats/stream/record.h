/* Fields of fixed-size little-endian records, for when one check has already found the whole record present. */
#ifndef CV_STREAM_RECORD_H
#define CV_STREAM_RECORD_H

#include <endian.h>
#include <string.h>

#include "formats/base/cursor.h"

/** The number in the @size bytes, at most 8, at @offset; 0 when they lie outside @record. */
static inline uint64_t cv_record_number(struct cv_slice record, size_t offset, size_t size)
{
	uint64_t value = 0;

	if (offset < record.size && size <= record.size - offset)
		memcpy(&value, record.data + offset, size);
	return le64toh(value);
}

/** The @member of a @record that is laid out as @type. */
#define CV_FIELD(record, type, member) cv_record_number(record, offsetof(type, member), sizeof(((type *)0)->member))

#endif
