/* The "new ASCII" cpio archive in an rpm. Not through libarchive, which allocates whatever a header declares. */
#ifndef CV_ARCHIVE_CPIO_H
#define CV_ARCHIVE_CPIO_H

#include "formats/container/archive/archive.h"

/** As the read of struct cv_archive_format. */
CV_MUST_CHECK int cv_cpio_read(struct cv_stream *in, struct cv_archive_visitor *visitor, struct cv_error *err);

#endif
