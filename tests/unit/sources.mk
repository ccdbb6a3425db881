unit_sources = \
	tests/unit/follow_test.c \
	tests/unit/logs.c \
	tests/unit/logs.h \
	tests/unit/main.c \
	tests/unit/query_test.c \
	tests/unit/script.c \
	tests/unit/script.h \
	tests/unit/script_test.c \
	tests/unit/suite_list.h \
	tests/unit/suites.h \
	tests/unit/support.c \
	tests/unit/support.h
