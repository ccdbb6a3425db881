/* What --help prints. */
#include "cli/usage.h"

#include "base/glyph.h"

enum { LINE_CELLS = 79, TERM_CELLS = 28 };

const char about_program[] = "find out why an Apache Spark job was slow, and what to change first";

const char about_runs[] =
    "A RUN is an event log (a file, a rolling folder or an archive, in any codec), - for standard input, the address "
    "of a History Server's page or of a log in a bucket, or the id or label of a stored run.";

const char about_statuses[] = "Exit status: 0 done, 1 a --fail-on gate tripped, 2 bad usage or unreadable input, "
                              "3 the logs could not decide a gate.";

const char *command_synopsis(struct arena *arena, const struct command *command)
{
    struct buffer text = {0};
    buffer_put(&text, "sparktop");
    if (*command->name)
        buffer_printf(&text, " %s", command->name);
    if (*command->operands)
        buffer_printf(&text, " %s", command->operands);
    return buffer_finish(&text, arena);
}

const char *option_synopsis(struct arena *arena, enum option_id option)
{
    const struct option_info *info = &option_table[option];
    struct buffer text = {0};
    if (info->letter && info->name)
        buffer_printf(&text, "-%c, ", info->letter);
    buffer_put(&text, option_spelling(option).text);
    if (info->value)
        buffer_printf(&text, " %s", info->value);
    return buffer_finish(&text, arena);
}

/* Wraps `text` from column `indent`, of which the first line has already used `used`. */
static void print_wrapped(FILE *out, const char *text, int indent, int used)
{
    struct slice line;
    for (struct slice rest = slice_of(text); text_wrap(&rest, LINE_CELLS - indent, &line); used = 0)
        fprintf(out, "%*s%.*s\n", indent - used, "", (int)line.n, line.at);
}

static void print_paragraph(FILE *out, const char *text)
{
    fputc('\n', out);
    print_wrapped(out, text, 0, 0);
}

static void print_entry(FILE *out, const char *term, const char *meaning)
{
    int used = fprintf(out, "  %s", term);
    if (used + 2 > TERM_CELLS) {
        fputc('\n', out);
        used = 0;
    }
    print_wrapped(out, meaning, TERM_CELLS, used);
}

static void print_options(FILE *out, const struct command *command)
{
    struct arena scratch = {0};
    fputs("\nOptions, which may come anywhere on the line:\n", out);
    for (enum option_id option = 0; option < OPTION_COUNT; option++)
        if (option == OPTION_FORMAT && command->formats)
            print_entry(out, arena_printf(&scratch, "--format %s", command->formats), option_table[option].help);
        else if (options_have(command->options | TAKEN_BY_ALL, option))
            print_entry(out, option_synopsis(&scratch, option), option_table[option].help);
    arena_free(&scratch);
}

void print_overview(FILE *out)
{
    struct arena scratch = {0};
    fprintf(out, "sparktop: %s\n\n", about_program);
    EACH (command, commands) {
        const char *synopsis = command_synopsis(&scratch, command);
        print_entry(out, *command->name ? synopsis + strlen("sparktop ") : synopsis, command->summary);
    }
    print_paragraph(out, about_runs);
    print_options(out, commands.at);
    print_paragraph(out, about_statuses);
    print_paragraph(out, "`sparktop COMMAND --help` describes a command, and `sparktop help` opens the manual.");
    arena_free(&scratch);
}

void print_usage(FILE *out, const struct command *command)
{
    struct arena scratch = {0};
    fprintf(out, "usage: %s [OPTION...]\n", command_synopsis(&scratch, command));
    print_paragraph(out, command->details);
    if (command->opens_runs)
        print_paragraph(out, about_runs);
    print_options(out, command);
    arena_free(&scratch);
}
