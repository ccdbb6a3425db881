/* suites.h - NAME_test.c defines the suite NAME with SUITE, and has a line in suite_list.h. */
#pragma once

#include "base/memory.h"

#include <check.h>

/* An old macro of Check's has the name of the function in base/error.h. */
#undef fail

#define X(name) Suite *name##_suite(void);
#include "suite_list.h"
#undef X

struct test {
    const TTest *test;
    size_t loops; /* if not 0, it runs that many times, with _i counting from 0 */
};

Suite *suite_of(const char *name, const struct test *tests, size_t count);

/* SUITE(units, {formats_times}, {parses_sizes, COUNT(sizes)}). The compiler warns of a test that is left out. */
#define SUITE(name, ...)                                                                                               \
    Suite *name##_suite(void)                                                                                          \
    {                                                                                                                  \
        const struct test tests[] = {__VA_ARGS__};                                                                     \
        return suite_of(#name, tests, COUNT(tests));                                                                   \
    }
