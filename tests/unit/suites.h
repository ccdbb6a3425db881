/* suites.h - the list of suites. NAME_test.c defines the suite NAME with SUITE. */
#pragma once

#include "base/memory.h"

#include <check.h>

/* An old macro of Check's has the name of the function in base/error.h. */
#undef fail

/* clang-format off */
#define EACH_SUITE(X) \
    X(script)
/* clang-format on */

#define DECLARE_SUITE(name) Suite *name##_suite(void);
EACH_SUITE(DECLARE_SUITE)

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
