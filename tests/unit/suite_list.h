/* suite_list.h - a line for each NAME_test.c. suites.h and main.c include it, each with its own X. */
X(follow)
X(query)
X(script)
