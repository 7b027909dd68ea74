/* The members of a zip that has no usable central directory, found by their local headers. */
#ifndef CV_ARCHIVE_ZIP_SALVAGE_H
#define CV_ARCHIVE_ZIP_SALVAGE_H

#include "formats/container/archive/archive.h"

#define CV_ZIP_LOCAL_HEADER "PK\3\4"

/** Sets the codec of @extent by a zip's number for it. Fails for a member that cannot be unpacked. */
CV_MUST_CHECK int cv_zip_set_method(struct cv_extent *extent, unsigned method, bool encrypted, struct cv_error *err);

/** Visits members from @start in @in, which has a descriptor, until something is amiss. It is damaged in any case. */
void cv_zip_salvage(struct cv_stream *in, uint64_t start, struct cv_archive_visitor *visitor);

#endif
