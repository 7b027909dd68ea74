/* The one place that numbers this release. */
#ifndef CV_SCANNER_RELEASE_H
#define CV_SCANNER_RELEASE_H

#define CV_RELEASE "0.1.0"

/* The day up to which the tables in rules/data are current. */
#define CV_TABLES_DATE "2026-12-25"

/* Of the JSON of scan, check and diff. Keys may be added within a version; none is renamed or removed. */
#define CV_SCHEMA_VERSION 1

#endif
