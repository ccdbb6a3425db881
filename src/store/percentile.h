/* percentile.h - SQL's percentile(x, p) and median(x), which pick a value as stats/order.h does. */
#pragma once

#include <sqlite3.h>

void add_percentile_functions(sqlite3 *db);
