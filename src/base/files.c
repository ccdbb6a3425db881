#include "base/files.h"

#include "base/units.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

char *user_path(enum user_folder folder, const char *name)
{
    static const struct {
        const char *variable, *under_home;
    } folders[] = {
        [FOLDER_CONFIG] = {"XDG_CONFIG_HOME", ".config"},
        [FOLDER_DATA] = {"XDG_DATA_HOME", ".local/share"},
        [FOLDER_STATE] = {"XDG_STATE_HOME", ".local/state"},
    };
    const char *chosen = getenv(folders[folder].variable);
    const char *home = getenv("HOME");
    if (chosen && *chosen)
        return xprintf("%s/sparktop/%s", chosen, name);
    return home && *home ? xprintf("%s/%s/sparktop/%s", home, folders[folder].under_home, name) : NULL;
}

bool make_parent_folders(const char *path, struct error *err)
{
    char *folder = xstrdup(path);
    bool ok = true;
    for (char *slash = *folder ? strchr(folder + 1, '/') : NULL; slash && ok; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(folder, S_IRWXU) != 0 && errno != EEXIST)
            ok = fail(err, "cannot create %s: %s", folder, strerror(errno));
        *slash = '/';
    }
    free(folder);
    return ok;
}

bool read_small_file(const char *path, struct buffer *text, struct error *err)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return errno == ENOENT || errno == ENOTDIR || fail(err, "cannot read %s: %s", path, strerror(errno));
    char chunk[4096];
    while (text->n <= MIB && !feof(file) && !ferror(file))
        buffer_add(text, chunk, fread(chunk, 1, sizeof chunk, file));
    bool ok = !ferror(file) || fail(err, "cannot read %s: %s", path, strerror(errno));
    fclose(file);
    return ok && (text->n <= MIB || fail(err, "%s is over the limit of 1 MiB", path));
}

struct slice skip_byte_order_mark(struct slice text)
{
    bool marked = text.n >= 3 && memcmp(text.at, "\xEF\xBB\xBF", 3) == 0;
    return marked ? (struct slice){text.at + 3, text.n - 3} : text;
}

static bool read_assignment(struct slice line, assignment_handler *handle, void *context, struct error *err)
{
    struct slice key;
    if (memchr(line.at, '\0', line.n))
        return fail(err, "this is not UTF-8 text; save the file as UTF-8");
    if (!memchr(line.at, '=', line.n) || !slice_next(&line, '=', &key))
        return fail(err, "expected `key = value`");
    key = slice_trim(key);
    line = slice_trim(line);
    if (line.n >= 2 && (*line.at == '"' || *line.at == '\'') && line.at[line.n - 1] == *line.at)
        line = (struct slice){line.at + 1, line.n - 2};
    if (!line.n)
        return fail(err, "%.*s has no value", (int)key.n, key.at);
    struct arena scratch = {0};
    bool ok = handle(context, arena_text(&scratch, key.at, key.n), arena_text(&scratch, line.at, line.n), err);
    arena_free(&scratch);
    return ok;
}

void read_assignments(const char *file, struct slice text, assignment_handler *handle, void *context,
                      struct buffer *problems)
{
    text = skip_byte_order_mark(text);
    struct slice line;
    char line_end = memchr(text.at, '\n', text.n) ? '\n' : '\r';
    for (int number = 1; slice_next(&text, line_end, &line); number++) {
        const char *comment = memchr(line.at, '#', line.n);
        line = slice_trim((struct slice){line.at, comment ? (size_t)(comment - line.at) : line.n});
        struct error err;
        if (line.n && !read_assignment(line, handle, context, &err))
            buffer_printf(problems, "%s:%d: %s\n", file, number, err.text);
    }
}

FILE *create_file(const char *path, struct error *err)
{
    FILE *file = fopen(path, "wx");
    if (!file)
        fail(err, "cannot write %s: %s", path, errno == EEXIST ? "it exists; choose another name" : strerror(errno));
    return file;
}

bool finish_file(FILE *file, const char *path, struct error *err)
{
    bool damaged = ferror(file);
    if (fclose(file) == 0 && !damaged)
        return true;
    fail(err, "cannot write %s: %s", path, strerror(errno));
    remove(path);
    return false;
}
