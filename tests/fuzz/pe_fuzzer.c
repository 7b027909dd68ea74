/* The reader of PE files, with the signatures. */
#include "tests/fuzz/fuzzer.h"
#include "tests/fuzz/host_harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_host(data, size, 'M');
	return 0;
}
