/* The "needs" and "imports" of a binary in a saved report, which lists each import under the library it is bound to. */
#ifndef CV_SAVED_SYMBOLS_H
#define CV_SAVED_SYMBOLS_H

#include "formats/base/json.h"
#include "formats/model/host.h"

void cv_symbols_write(cJSON *record, const struct cv_host *host);

CV_MUST_CHECK int cv_symbols_read(struct cv_host *host, struct cv_arena *arena, const cJSON *record,
				  struct cv_error *err);

#endif
