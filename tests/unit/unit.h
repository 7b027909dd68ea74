/* cmocka, with the headers that must come before it. Test programs run from the top of the tree. */
#ifndef CV_TESTS_UNIT_H
#define CV_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define CV_TEST(name) static void name(void **state __attribute__((unused)))

#endif
