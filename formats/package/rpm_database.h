/*
 * rpm's database of installed packages, in each of the three formats that rpm has had. All are tables of headers.
 * Every layer that installs a package holds the whole database again, at tens of megabytes, so the walk keeps only
 * what cv_rpm_database_condense leaves of it.
 */
#ifndef CV_PACKAGE_RPM_DATABASE_H
#define CV_PACKAGE_RPM_DATABASE_H

#include "formats/base/buffer.h"
#include "formats/base/cursor.h"

/* How many times CV_LIMIT_METADATA a database may be, since most of it is dropped. */
#define CV_RPM_DATABASE_RATIO 4

/** The names that a database goes by, in the order in which they are looked for. Ends with NULL. */
extern const char *const cv_rpm_database_names[];

/** The row of cv_rpm_database_names that @name ends with, which may belong to a root further down; or NULL. */
const char *cv_rpm_database_name(const char *name);

/** Appends the headers of the database in @bytes to @out, as cv_rpm_header_write does. An empty file has none. */
CV_MUST_CHECK int cv_rpm_database_condense(struct cv_slice bytes, struct cv_buffer *out, struct cv_error *err);

#endif
