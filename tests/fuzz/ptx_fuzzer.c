/* PTX as a fatbin's entry, whose size is declared, and as a string, whose size is not. */
#include <stdlib.h>

#include "formats/device/ptx.h"
#include "formats/device/stubs.h"
#include "tests/fuzz/finder.h"

static void read_ptx(struct cv_finder *finder, struct cv_span span)
{
	struct cv_slice text = cv_span_slice(span, 0, (size_t)span.size);
	struct cv_bodies bodies = { .arena = &finder->scratch };
	struct cv_entry entry;

	finder->bodies = &bodies;
	if (cv_ptx_header(text, &entry) && !cv_version_known(entry.isa))
		abort();
	if (cv_ptx_banner(text) > text.size || cv_ptx_prologue(span) > span.size ||
	    cv_ptx_read(finder, span).size > span.size ||
	    cv_ptx_read(finder, (struct cv_span){ span.source, 0, CV_SIZE_UNKNOWN }).size > span.size)
		abort();
	finder->bodies = NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	with_finder(data, size, read_ptx);
	return 0;
}
