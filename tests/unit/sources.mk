unit_sources = \
	tests/unit/base_test.c \
	tests/unit/compare_test.c \
	tests/unit/damage_test.c \
	tests/unit/failures_test.c \
	tests/unit/follow_test.c \
	tests/unit/forms_test.c \
	tests/unit/judged.c \
	tests/unit/judged.h \
	tests/unit/logs.c \
	tests/unit/logs.h \
	tests/unit/main.c \
	tests/unit/numbers_test.c \
	tests/unit/query_test.c \
	tests/unit/rules_test.c \
	tests/unit/scale_test.c \
	tests/unit/script.c \
	tests/unit/script.h \
	tests/unit/script_test.c \
	tests/unit/secrets_test.c \
	tests/unit/store_test.c \
	tests/unit/suite_list.h \
	tests/unit/suites.h \
	tests/unit/support.c \
	tests/unit/support.h \
	tests/unit/time_test.c
