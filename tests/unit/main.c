#include "support.h"

#include "base/glyph.h"

#include <signal.h>
#include <time.h>

/* Only a hang takes this long, even under a sanitizer on a busy machine. */
enum { TIMEOUT_SECONDS = 300 };

Suite *suite_of(const char *name, const struct test *tests, size_t count)
{
    Suite *suite = suite_create(name);
    TCase *all = tcase_create(name);
    tcase_set_timeout(all, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(all, scratch_enter, NULL);
    for (size_t i = 0; i < count; i++)
        tcase_add_loop_test(all, tests[i].test, 0, (int)MAX(tests[i].loops, 1));
    suite_add_tcase(suite, all);
    return suite;
}

int main(void)
{
    setenv("TZ", "UTC", true);
    setenv("LC_ALL", "C.UTF-8", true);
    tzset();
    /* A shell ignores it for what it starts in the background, and sparktop would then do the same. */
    signal(SIGINT, SIG_DFL);
    glyph_setup();
    scratch_create();
    SRunner *runner = srunner_create(NULL);
#define X(name) srunner_add_suite(runner, name##_suite());
#include "suite_list.h"
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    scratch_remove();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
