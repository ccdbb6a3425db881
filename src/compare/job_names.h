/* job_names.h - which runs are of one job, going by their names. */
#pragma once

#include "base/text.h"

/* The name with a * for each date, time, number or id in it: "load-*" for "load-2026-03-01T02:00". "q72" stays. */
NEVER_NULL const char *job_pattern(const char *name, struct arena *arena);
