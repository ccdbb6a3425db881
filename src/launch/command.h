/* command.h - the user's command line: what it already sets, and how settings are added to it.
 * spark-submit and its kin take them as options. Any other program is reached through its environment. */
#pragma once

#include "rules/rules.h"

/* What the command, its properties file or Spark's defaults file sets it to; or NULL. Code may set it too. */
const char *command_setting(struct words command, const char *key, struct arena *arena);

struct invocation {
    struct words command, variables;
};

/* The settings outrank the command's own. The job's code still outranks them. */
struct invocation command_with(struct words command, struct confs settings, struct arena *arena);
/* As a shell would take it, without secrets. */
NEVER_NULL const char *command_text(struct words command, struct arena *arena);
