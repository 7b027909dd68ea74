/* A finding as a few lines of plain text, for the formats that have one field for all of it. */
#ifndef CV_REPORT_FINDING_TEXT_H
#define CV_REPORT_FINDING_TEXT_H

#include "rules/checks/finding.h"

/** Each line is printable. The first has the path, the target and the message. */
const char *cv_finding_text(struct cv_arena *arena, const struct cv_finding *finding);

#endif
