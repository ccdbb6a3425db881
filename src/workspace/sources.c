#include "workspace/sources.h"

#include "base/files.h"
#include "eventlog/redact.h"
#include "spark/call_sites.h"
#include "workspace/workspace.h"

#include <fts.h>
#include <sys/stat.h>

enum { MOST_SEARCHED = 200000 };

static bool is_source_name(const char *path)
{
    return is_any(strrchr(base_name(path), '.'), ".py|.scala|.sc|.java|.kt|.sql|.R|.r");
}

/* In how many of their last parts two paths agree. */
static int shared_parts(const char *a, const char *b)
{
    int parts = 0;
    for (size_t i = strlen(a), j = strlen(b); i-- && j-- && a[i] == b[j];)
        parts += a[i] == '/';
    return parts;
}

/* The file of that name whose path is most like the logged one. NULL if there is none, or two are equally so. */
static const char *search(const char *folder, const char *logged, bool *ambiguous, struct arena *arena)
{
    const char *best = NULL;
    int best_parts = -1;
    FTS *tree =
        fts_open((char *[]){arena_printf(arena, "%s", folder), NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    FTSENT *entry = NULL;
    for (int seen = 0; tree && seen < MOST_SEARCHED && (entry = fts_read(tree)); seen++) {
        if (entry->fts_level && (*entry->fts_name == '.' || is_any(entry->fts_name, "site-packages|node_modules")))
            fts_set(tree, entry, FTS_SKIP);
        if (!text_is(entry->fts_name, base_name(logged)) || shared_parts(entry->fts_path, logged) < best_parts)
            continue;
        *ambiguous = shared_parts(entry->fts_path, logged) == best_parts;
        best_parts = shared_parts(entry->fts_path, logged);
        best = arena_printf(arena, "%s", entry->fts_path);
    }
    if (tree)
        fts_close(tree);
    return *ambiguous ? NULL : best;
}

static const char *find_file(struct context *context, const char *file)
{
    struct arena scratch = {0};
    struct stat status;
    bool ambiguous = false;
    const char *logged = logged_path(context->run, file, &scratch);
    const char *folder = context->workspace->source_folder;
    const char *path = folder ? search(folder, logged, &ambiguous, &scratch) : NULL;
    char *real = realpath(path ? path : logged, NULL);
    bool readable = real && is_source_name(real) && stat(real, &status) == 0 && S_ISREG(status.st_mode);
    const char *kept = context_keep(context, readable ? real : "");
    free(real);
    arena_free(&scratch);
    return kept;
}

bool source_find(struct context *context, const char *call_site, struct source_place *place, struct error *err)
{
    const char *colon = strrchr(call_site, ':');
    struct arena scratch = {0};
    const char *file = context_keep(context, arena_text(&scratch, call_site, colon ? (size_t)(colon - call_site) : 0));
    arena_free(&scratch);
    *place = (struct source_place){0};
    if (!colon || !parse_integer(colon + 1, &place->line) || !is_source_name(file))
        return fail(err, "%s is not a line of a source file", call_site);
    size_t index = map_get(&context->source_at, hash_string(file));
    if (index == NOT_FOUND) {
        uint64_t path = hash_string(find_file(context, file));
        map_put(&context->source_at, hash_string(file), index = map_get(&context->text_at, path));
    }
    place->path = or_else(context->texts.at[index], NULL);
    if (!place->path && context->workspace->source_folder)
        return fail(err, "there is no file %s under %s, or there are several", file, context->workspace->source_folder);
    return place->path || fail(err, "%s is not where the log says; give its folder with --source DIR", file);
}

struct source_lines source_read(struct source_place place, int around, struct arena *arena)
{
    struct source_lines lines = {arena_alloc(arena, 2 * (size_t)around + 1, sizeof *lines.at),
                                 .first = MAX(place.line - around, 1)};
    struct buffer text = {0};
    struct buffer safe = {0};
    struct error unread;
    struct stat status;
    int64_t number = 0;
    if (stat(place.path, &status) == 0 && read_small_file(place.path, &text, &unread)) {
        lines.changed_ms = status.st_mtime * SECOND_MS;
        struct slice line;
        for (struct slice rest = skip_byte_order_mark(slice_of(text.at));
             rest.n && number - around < place.line && slice_next(&rest, '\n', &line);) {
            if (++number < lines.first)
                continue;
            buffer_add_redacted(&safe, arena_text(arena, line.at, line.n - (line.n && line.at[line.n - 1] == '\r')));
            lines.at[lines.n++] = buffer_finish(&safe, arena);
        }
    }
    lines.n = number < place.line ? 0 : lines.n;
    vec_free(&text);
    return lines;
}
