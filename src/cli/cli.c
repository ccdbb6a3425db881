#include "cli/cli.h"

#include "base/files.h"
#include "base/glyph.h"

#include <stdio.h>
#include <unistd.h>

void cli_free(struct cli *cli)
{
    workspace_free(&cli->workspace);
    arena_free(&cli->config.arena);
    store_close(cli->store);
    arguments_free(&cli->arguments);
}

const char *cli_operand(const struct cli *cli, size_t index)
{
    return index < cli->arguments.operands.n ? cli->arguments.operands.at[index] : NULL;
}

const char *cli_option(const struct cli *cli, enum option_id option)
{
    const word_vec *values = &cli->arguments.values[option];
    return values->n ? *vec_last(values) : NULL;
}

bool cli_number(const struct cli *cli, enum option_id option, int64_t least, int64_t most, int64_t *value,
                struct error *err)
{
    const char *text = cli_option(cli, option);
    *value = NONE;
    if (text && (!parse_integer(text, value) || *value < least || *value > most))
        return fail(err, "%s takes a whole number from %s to %s, not %s", option_spelling(option).text, NUMBER(least),
                    NUMBER(most), text);
    return true;
}

void cli_say_lines(const char *lines)
{
    struct buffer visible = {0};
    struct slice line;
    for (struct slice rest = slice_of(lines); rest.n && slice_next(&rest, '\n', &line);) {
        buffer_clear(&visible);
        buffer_add_visible(&visible, line);
        fprintf(stderr, "sparktop: %s\n", buffer_text(&visible));
    }
    vec_free(&visible);
}

void cli_say(const char *format, ...)
{
    struct arena scratch = {0};
    va_list values;
    va_start(values, format);
    cli_say_lines(arena_vprintf(&scratch, format, values));
    va_end(values);
    arena_free(&scratch);
}

bool cli_confirm(const struct cli *cli, const char *question, struct error *err)
{
    if (cli_option(cli, OPTION_FORCE))
        return true;
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return fail(err, "%s Add --force to say yes.", question);
    struct buffer visible = {0};
    buffer_add_visible(&visible, slice_of(question));
    fprintf(stderr, "%s [y/N] ", buffer_text(&visible));
    vec_free(&visible);
    char answer[16] = "";
    return (fgets(answer, sizeof answer, stdin) && is_any(answer, "y\n|Y\n|yes\n")) || fail(err, "nothing was changed");
}

static struct store *open_default_store(struct error *err)
{
    char *path = user_path(FOLDER_DATA, "runs.sqlite");
    bool unwritable = true;
    struct store *store = NULL;
    if (!path)
        fail(err, "neither HOME nor XDG_DATA_HOME is set");
    else if (make_parent_folders(path, err))
        store = store_open(path, &unwritable, err);
    free(path);
    if (store || !unwritable)
        return store;
    cli_say("%s\ngoing on without a store, so nothing will be kept; --store FILE names another", err->text);
    return store_open(MEMORY_STORE, &unwritable, err);
}

struct store *cli_store(struct cli *cli, struct error *err)
{
    const char *named = cli_option(cli, OPTION_STORE);
    bool unwritable = false;
    if (!cli->store)
        cli->store = named ? store_open(named, &unwritable, err) : open_default_store(err);
    return cli->store;
}

bool cli_check_pipe(const char *word, struct error *err)
{
    return !text_is(word, "-") || !isatty(STDIN_FILENO) ||
           fail(err, "- reads a log from a pipe, as in `hdfs dfs -cat LOG | sparktop -`");
}

bool cli_resolve(struct cli *cli, const char *word, struct imported *found, struct error *err)
{
    *found = (struct imported){0};
    if (!cli_check_pipe(word, err) || !cli_store(cli, err))
        return false;
    struct meter meter;
    bool ok = store_resolve(cli->store, word, meter_start(&meter, cli->unicode), found, err);
    meter_stop(&meter);
    if (ok)
        cli_say_lines(found->problems.at);
    return ok;
}
