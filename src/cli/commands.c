#include "cli/commands.h"

#include "cli/usage.h"
#include "config.h"

static const struct command table[] = {
    {"import", "PATH...", 1, MANY, run_import, "store every log under each path",
     "Takes in files, archives and whole history folders. Logs that the store knows are skipped, and a bad one is "
     "reported without stopping the rest.",
     TAKES(LABEL), "text", COMPLETE_FILES},
    {"forget", "RUN...", 1, MANY, run_forget, "delete stored runs",
     "Deletes runs, named by id or label, with their labels and notes, and gives their space back. It asks first if a "
     "tuning session uses one. Logs are never touched.",
     TAKES(FORCE), "text"},
    {"generate", "man|bash|zsh", 1, 1, run_generate, "print the man page or a shell's completions",
     "`make install` installs all three. To use completions without installing, add "
     "`source <(sparktop generate bash)` to your .bashrc.",
     0, "text", COMPLETE_CHOICES},
};

const struct command_list commands = {table, COUNT(table)};

const struct command *command_find(const char *name)
{
    EACH (command, commands)
        if (text_is(name, command->name))
            return command;
    return NULL;
}

static bool check_line(const struct command *command, const struct cli *cli, struct error *err)
{
    const char *name = or_else(command->name, "the console");
    for (enum option_id option = 0; option < OPTION_COUNT; option++)
        if (cli_option(cli, option) && !options_have(command->options | TAKEN_BY_ALL, option))
            return fail(err, "%s does not take %s; `sparktop %s%s--help` lists its options", name,
                        option_spelling(option).text, command->name, *command->name ? " " : "");
    const char *format = cli_option(cli, OPTION_FORMAT);
    if (format && command->formats && !is_any(format, command->formats))
        return fail(err, "%s cannot print %s; --format takes %s", name, format, command->formats);

    size_t count = cli->arguments.operands.n;
    if (count < command->least)
        return fail(err, "%s needs %s", name, command->operands);
    if (count > command->most)
        return fail(err, "%s takes %s, so %s is one word too many", name, or_else(command->operands, "only options"),
                    cli_operand(cli, command->most));
    if (count && command->completion == COMPLETE_CHOICES && !is_any(cli_operand(cli, 0), command->operands))
        return fail(err, "%s takes %s, not %s", name, command->operands, cli_operand(cli, 0));
    return true;
}

enum status command_dispatch(struct cli *cli, struct error *err)
{
    word_vec *operands = &cli->arguments.operands;
    const struct command *named = operands->n && *operands->at[0] ? command_find(operands->at[0]) : NULL;
    if (named)
        memmove(operands->at, operands->at + 1, --operands->n * sizeof *operands->at);

    if (cli_option(cli, OPTION_VERSION)) {
        puts(PACKAGE_STRING);
    } else if (cli_option(cli, OPTION_HELP) && named) {
        print_usage(stdout, named);
    } else if (cli_option(cli, OPTION_HELP) || !named) {
        print_overview(stdout);
    } else {
        return check_line(named, cli, err) ? named->run(cli, err) : STATUS_ERROR;
    }
    return STATUS_DONE;
}
