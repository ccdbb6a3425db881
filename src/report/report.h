/* report.h - `sparktop report`: what the console knows about a run, printed. help/json.md lists the JSON keys. */
#pragma once

#include "report/write.h"

/* CSV is the table of stages. */
void report_run(struct context *context, const struct output *output);

/* In report_json.c. */
void report_json(const struct context *context, FILE *out);
/* Members for other commands' JSON. */
void json_put_run(struct json_writer *json, const char *key, const struct context *context);
void json_put_finding(struct json_writer *json, const struct finding *finding);
void json_put_settings(struct json_writer *json, const char *key, const struct conf *settings, size_t count);
