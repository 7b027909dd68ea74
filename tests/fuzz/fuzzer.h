/* What each NAME_fuzzer.c defines, for libFuzzer and for replay.c. Its inputs come from seeds/NAME.py. */
#ifndef CV_TESTS_FUZZER_H
#define CV_TESTS_FUZZER_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
