/* The man page, in roff. */
#include "cli/usage.h"

#include "config.h"

/* A line of text, with `code` in bold. */
static void print_text(FILE *out, const char *text)
{
    bool in_code = false;
    if (*text == '.' || *text == '\'')
        fputs("\\&", out);
    for (; *text; text++) {
        if (*text == '`') {
            in_code = !in_code;
            fputs(in_code ? "\\fB" : "\\fR", out);
        } else {
            fprintf(out, *text == '-' || *text == '\\' ? "\\%c" : "%c", *text == '\\' ? 'e' : *text);
        }
    }
    fputc('\n', out);
}

static void print_item(FILE *out, const char *term, const char *meaning)
{
    fputs(".TP\n.B ", out);
    print_text(out, term);
    print_text(out, meaning);
}

static void print_command(FILE *out, const struct command *command, struct arena *scratch)
{
    print_item(out, command_synopsis(scratch, command), command->details);
    struct buffer options = {0};
    for (enum option_id option = 0; option < OPTION_COUNT; option++)
        if (options_have(command->options, option))
            buffer_printf(&options, "%s`%s`", options.n ? ", " : "Options: ", option_spelling(option).text);
    if (options.n) {
        fputs(".br\n", out);
        print_text(out, options.at);
    }
    vec_free(&options);
}

void print_man_page(FILE *out)
{
    struct arena scratch = {0};
    fprintf(out, ".TH SPARKTOP 1 \"\" \"%s\"\n.SH NAME\nsparktop \\- %s\n.SH SYNOPSIS\n.nf\n", PACKAGE_STRING,
            about_program);
    EACH (command, commands)
        print_text(out, command_synopsis(&scratch, command));
    fputs(".fi\n.SH DESCRIPTION\n", out);
    print_text(out, "sparktop reads Spark's event logs, and needs neither Spark nor a network.");
    print_text(out, about_runs);
    print_text(out, "`sparktop help` prints the whole manual's contents, and `?` opens it in the console.");
    fputs(".SH COMMANDS\n", out);
    EACH (command, commands)
        print_command(out, command, &scratch);
    fputs(".SH OPTIONS\n", out);
    for (enum option_id option = 0; option < OPTION_COUNT; option++)
        print_item(out, option_synopsis(&scratch, option), option_table[option].help);
    fputs(".SH FILES\n", out);
    print_item(out, "$XDG_DATA_HOME/sparktop/runs.sqlite", "Runs, labels, notes and tuning sessions.");
    print_item(out, "$XDG_CONFIG_HOME/sparktop/config", "The rules' thresholds and the console's theme.");
    print_item(out, "$XDG_CONFIG_HOME/sparktop/themes/", "Your own themes.");
    print_item(out, "$XDG_STATE_HOME/sparktop/history", "What was typed at the console's prompt.");
    fputs(".SH EXIT STATUS\n", out);
    print_text(out, about_statuses);
    arena_free(&scratch);
}
