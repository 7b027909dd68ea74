/* Numbers that look random, and are the same in every run. */
#ifndef CV_TESTS_RANDOM_H
#define CV_TESTS_RANDOM_H

#include <stddef.h>
#include <stdint.h>

static inline size_t below(size_t limit)
{
	static uint64_t seed = 1;

	seed = seed * 6364136223846793005u + 1442695040888963407u;
	return (size_t)(seed >> 33) % limit;
}

#endif
