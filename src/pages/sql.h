/* sql.h - the result of the user's own SQL, as a table. */
#pragma once

#include "store/query.h"
#include "tables/table.h"

/* The console completes views and columns at this prompt. */
#define SQL_PROMPT "sql> "

/* Borrows the result. Whole numbers in columns named like "run_ms" and "input_bytes" are shown with their units. */
NEVER_NULL struct table *sql_table(const struct sql_result *result, struct arena *arena);
