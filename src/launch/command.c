#include "launch/command.h"

#include "base/files.h"
#include "store/launches.h"

#include <unistd.h>

#define SUBMITTERS "spark-submit|spark2-submit|spark3-submit"
/* These have no application to name, and take Spark's options among their own. */
#define SHELLS "spark-sql|spark3-sql|spark-shell|pyspark"
#define BARE_OPTIONS "--verbose|-v|--supervise|--load-spark-defaults|--help|-h|--version"
#define PYTHON_ARGUMENTS "PYSPARK_SUBMIT_ARGS"
#define PYTHON_APPLICATION "pyspark-shell"

/* Each of these outranks its key in a --conf. */
static const struct {
    const char *option, *key;
} shorthands[] = {
    {"--driver-memory", "spark.driver.memory"},    {"--executor-memory", "spark.executor.memory"},
    {"--executor-cores", "spark.executor.cores"},  {"--num-executors", "spark.executor.instances"},
    {"--total-executor-cores", "spark.cores.max"}, {"--driver-java-options", "spark.driver.extraJavaOptions"},
    {"--deploy-mode", "spark.submit.deployMode"},
};

typedef VEC(const char *) word_vec;

/* Spark's own options, within a command. */
struct options {
    struct words words;
    const char *program; /* NULL if they are those of PYSPARK_SUBMIT_ARGS */
};

static struct words python_arguments(struct arena *arena)
{
    word_vec found = {0};
    struct slice word;
    for (struct slice rest = slice_of(getenv(PYTHON_ARGUMENTS)); rest.n && slice_next(&rest, ' ', &word);) {
        word = slice_from(word, word.n && strchr("\"'", *word.at));
        word.n -= word.n && strchr("\"'", word.at[word.n - 1]);
        if (word.n)
            vec_push(&found, arena_text(arena, word.at, word.n));
    }
    struct words words;
    vec_finish(&found, arena, &words);
    return words;
}

/* The program may follow a wrapper such as env, nice or timeout. */
static struct options options_of(struct words command, struct arena *arena)
{
    size_t program = 0;
    while (program < command.n && !is_any(base_name(command.at[program]), SUBMITTERS "|" SHELLS))
        program++;
    if (program == command.n || (program && contains(base_name(*command.at), "python")))
        return (struct options){python_arguments(arena)};
    size_t end = is_any(base_name(command.at[program]), SHELLS) ? command.n : program + 1;
    while (end < command.n && *command.at[end] == '-')
        end += is_any(command.at[end], BARE_OPTIONS) || strchr(command.at[end], '=') ? 1 : 2;
    return (struct options){{command.at + program + 1, MIN(end, command.n) - program - 1}, command.at[program]};
}

/* The value of the last such option that starts with `prefix`, without that; or NULL. */
static const char *option_value(struct words options, const char *names, const char *prefix)
{
    const char *found = NULL;
    for (size_t i = 0; i < options.n; i++) {
        struct slice name = {options.at[i], strcspn(options.at[i], "=")};
        const char *next = i + 1 < options.n ? options.at[i + 1] : NULL;
        const char *value = name.at[name.n] ? name.at + name.n + 1 : next;
        if (slice_is_any(name, names) && starts_with(value, prefix))
            found = value + strlen(prefix);
    }
    return found;
}

static const char *shorthand_in(struct words options, const char *key)
{
    EACH_OF (it, shorthands)
        if (text_is(it->key, key) && option_value(options, it->option, ""))
            return it->option;
    return NULL;
}

static const char *path_of_program(const char *program, struct arena *arena)
{
    struct slice folder;
    for (struct slice rest = slice_of(getenv("PATH"));
         !strchr(program, '/') && rest.n && slice_next(&rest, ':', &folder);)
        if (access(arena_printf(arena, "%.*s/%s", (int)folder.n, folder.at, program), X_OK) == 0)
            return arena_printf(arena, "%.*s/%s", (int)folder.n, folder.at, program);
    return program;
}

static const char *defaults_file(struct options options, struct arena *arena)
{
    const char *named = option_value(options.words, "--properties-file", "");
    if (named)
        return named;
    if (getenv("SPARK_CONF_DIR"))
        return arena_printf(arena, "%s/spark-defaults.conf", getenv("SPARK_CONF_DIR"));
    if (getenv("SPARK_HOME"))
        return arena_printf(arena, "%s/conf/spark-defaults.conf", getenv("SPARK_HOME"));
    char *real = realpath(path_of_program(or_else(options.program, "spark-submit"), arena), NULL);
    const char *path =
        real ? arena_printf(arena, "%.*s../conf/spark-defaults.conf", (int)(base_name(real) - real), real) : NULL;
    free(real);
    return path;
}

static const char *property_in(const char *path, const char *key, struct arena *arena)
{
    struct buffer text = {0};
    struct error unread;
    const char *found = NULL;
    struct slice line;
    bool ok = path && read_small_file(path, &text, &unread);
    for (struct slice rest = slice_of(ok ? text.at : NULL); rest.n && slice_next(&rest, '\n', &line);) {
        const char *entry = arena_text(arena, slice_trim(line).at, slice_trim(line).n);
        if (starts_with(entry, key) && strspn(entry + strlen(key), " \t=:"))
            found = entry + strlen(key) + strspn(entry + strlen(key), " \t=:");
    }
    vec_free(&text);
    return found;
}

const char *command_setting(struct words command, const char *key, struct arena *arena)
{
    struct options options = options_of(command, arena);
    const char *shorthand = shorthand_in(options.words, key);
    const char *value = shorthand ? option_value(options.words, shorthand, "")
                                  : option_value(options.words, "--conf|-c", arena_printf(arena, "%s=", key));
    return value ? value : property_in(defaults_file(options, arena), key, arena);
}

/* Of two options for one key, Spark takes the later. */
static void add_options(word_vec *words, struct options options, struct confs settings, struct arena *arena)
{
    EACH (conf, settings) {
        const char *shorthand = shorthand_in(options.words, conf->key);
        vec_push(words, or_else(shorthand, "--conf"));
        vec_push(words, shorthand ? conf->value : arena_printf(arena, "%s=%s", conf->key, conf->value));
    }
}

/* PySpark reads the first. A script that calls spark-submit itself passes the others on, beneath its own options. */
static struct words variables_for(struct options options, struct confs settings, struct arena *arena)
{
    word_vec added = {0};
    word_vec variables = {0};
    struct buffer text = {0};
    struct slice own = slice_trim(slice_of(getenv(PYTHON_ARGUMENTS)));
    own.n -= slice_ends_caseless(own, PYTHON_APPLICATION) ? strlen(PYTHON_APPLICATION) : 0;
    add_options(&added, options, settings, arena);
    buffer_printf(&text, PYTHON_ARGUMENTS "=%.*s", (int)own.n, or_else(own.at, ""));
    EACH (word, added) {
        buffer_put(&text, " ");
        buffer_add_quoted(&text, *word);
    }
    buffer_put(&text, " " PYTHON_APPLICATION);
    vec_push(&variables, buffer_finish(&text, arena));
    buffer_printf(&text, "SPARK_SUBMIT_OPTS=%s", or_else(getenv("SPARK_SUBMIT_OPTS"), ""));
    EACH (conf, settings) {
        buffer_put(&text, " ");
        buffer_add_quoted(&text, arena_printf(arena, "-D%s=%s", conf->key, conf->value));
    }
    vec_push(&variables, buffer_finish(&text, arena));
    if (confs_value(settings, "spark.driver.memory"))
        vec_push(&variables,
                 arena_printf(arena, "SPARK_DRIVER_MEMORY=%s", confs_value(settings, "spark.driver.memory")));
    struct words all;
    vec_finish(&variables, arena, &all);
    vec_free(&added);
    return all;
}

struct invocation command_with(struct words command, struct confs settings, struct arena *arena)
{
    struct options options = options_of(command, arena);
    if (!options.program)
        return (struct invocation){command, variables_for(options, settings, arena)};
    word_vec words = {0};
    size_t end = (size_t)(options.words.at - command.at) + options.words.n;
    for (size_t i = 0; i <= command.n; i++) {
        if (i == end)
            add_options(&words, options, settings, arena);
        if (i < command.n)
            vec_push(&words, command.at[i]);
    }
    struct invocation invocation = {0};
    vec_finish(&words, arena, &invocation.command);
    return invocation;
}

const char *command_text(struct words command, struct arena *arena)
{
    struct buffer text = {0};
    bool had_secrets = false;
    struct words safe = without_secrets(command, &had_secrets, arena);
    EACH (word, safe) {
        buffer_separate(&text, " ");
        buffer_add_quoted(&text, *word);
    }
    return buffer_finish(&text, arena);
}
