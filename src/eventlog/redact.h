/* redact.h - removing secrets from a log's text before anything keeps it. */
#pragma once

#include "base/text.h"

#define REDACTED "*********(redacted)" /* as Spark writes it */

/* Whether a setting of this name is taken to hold a secret. */
bool is_secret_name(struct slice name);
/* Adds `text` without the passwords of its URLs, or the values that it assigns to secret names. O(length). */
void buffer_add_redacted(struct buffer *buffer, const char *text);

/* The value, or REDACTED if its name is a secret's. */
const char *redacted_setting(const char *key, const char *value);
