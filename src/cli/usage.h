/* usage.h - the command line described in words, from the tables of commands and options. */
#pragma once

#include "cli/commands.h"

#include <stdio.h>

extern const char about_program[], about_runs[], about_statuses[];

/* "sparktop report RUN" and "-h, --help". */
const char *command_synopsis(struct arena *arena, const struct command *command);
const char *option_synopsis(struct arena *arena, enum option_id option);

void print_overview(FILE *out);
void print_usage(FILE *out, const struct command *command);

/* In manpage.c and completions.c. */
void print_man_page(FILE *out);
void print_bash_completion(FILE *out);
void print_zsh_completion(FILE *out);
