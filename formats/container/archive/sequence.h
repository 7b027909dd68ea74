/*
 * Archives whose headers stand between their members, read through libarchive. Exactly one format is enabled and no
 * filter, so libarchive neither guesses nor runs a program.
 */
#ifndef CV_ARCHIVE_SEQUENCE_H
#define CV_ARCHIVE_SEQUENCE_H

#include "formats/container/archive/archive.h"

struct archive;

struct cv_sequence_format {
	const char *name;
	int (*enable)(struct archive *archive);
	bool stores_plain;		  /* a member's bytes follow its header as they are */
	bool needs_utf8_locale;		  /* or libarchive drops a name that is not ASCII */
	bool (*is_own)(const char *name); /* whether an entry is the archive's own table; may be NULL */

	/** Judges an end that libarchive accepts: the last member ends at @last_end of @size. May be NULL. */
	int (*check_end)(uint64_t last_end, uint64_t size, struct cv_error *err);
};

/** As the read of struct cv_archive_format. When @in has a descriptor, it is used and @in does not move. */
CV_MUST_CHECK int cv_sequence_read(const struct cv_sequence_format *format, struct cv_stream *in,
				   struct cv_archive_visitor *visitor, struct cv_error *err);

#endif
