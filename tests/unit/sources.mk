unit_sources = \
	tests/unit/main.c \
	tests/unit/script.c \
	tests/unit/script.h \
	tests/unit/script_test.c \
	tests/unit/suite_list.h \
	tests/unit/suites.h \
	tests/unit/support.c \
	tests/unit/support.h
