/* report.h - `sparktop report`: what the console knows about a run, printed. help/json.md lists the JSON keys. */
#pragma once

#include "report/write.h"

/* CSV is the table of stages. */
void report_run(struct context *context, const struct output *output);
