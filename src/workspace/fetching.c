#include "workspace/fetching.h"

#include "eventlog/redact.h"
#include "store/addresses.h"
#include "store/resolve.h"

#include <stdio.h>
#include <sys/stat.h>

enum { DEEPEST_FOLDER = 5 };

struct fetcher {
    struct workspace *workspace;
    const struct remote *remote;
    struct imported *found;
    struct arena arena;
};

struct kept_list {
    const char *word;
    struct server_list list;
    bool ok;
    struct error error;
    struct arena arena;
};

static const struct remote *remote_of(const struct workspace *workspace)
{
    static const struct remote usual;
    return workspace->remote ? workspace->remote : &usual;
}

/* With the temporary path as the address that it is a copy of. */
static const char *as_address(const char *text, const char *path, const char *address, struct arena *arena)
{
    struct buffer result = {0};
    for (const char *at; (at = strstr(text, path)); text = at + strlen(path))
        buffer_printf(&result, "%.*s%s", (int)(at - text), text, address);
    buffer_put(&result, text);
    return buffer_finish(&result, arena);
}

/* Returns the run if there was just one, and otherwise NONE; or 0 on failure. */
static int64_t import_copy(struct fetcher *fetcher, const char *path, const char *address, struct error *err)
{
    struct store *store = fetcher->workspace->store;
    struct imported copy;
    bool ok = store_import(store, path, fetcher->workspace->progress, &copy, err);
    EACH (id, copy.run_ids) {
        store_set_source(store, *id, address, &(struct error){0});
        imported_add_run(store, fetcher->found, *id);
    }
    fetcher->found->new_runs += copy.new_runs;
    if (ok)
        buffer_put(&fetcher->found->problems, as_address(buffer_text(&copy.problems), path, address, &fetcher->arena));
    else if (!err->cancelled)
        fail(err, "%s", as_address(err->text, path, address, &fetcher->arena));
    int64_t only = copy.run_ids.n == 1 ? copy.newest_id : NONE;
    imported_free(&copy);
    return ok ? only : 0;
}

static bool add_if_known(struct fetcher *fetcher, int64_t id)
{
    if (known(id))
        imported_add_run(fetcher->workspace->store, fetcher->found, id);
    return known(id);
}

static bool fetch_attempt(struct fetcher *fetcher, struct history_address address, const struct listed_app *app,
                          struct error *err)
{
    struct workspace *workspace = fetcher->workspace;
    address.app = app->id;
    address.attempt = app->attempt;
    if (add_if_known(fetcher, store_run_of_app(workspace->store, app->id, app->attempt)))
        return true;
    const char *page = history_page(&address, &fetcher->arena);
    const char *folder = scratch_folder(&fetcher->arena, err);
    const char *path = arena_printf(&fetcher->arena, "%s/%s.zip", or_else(folder, ""), app->id);
    bool ok = folder && history_download(fetcher->remote, &address, path, workspace->progress, err) &&
              import_copy(fetcher, path, page, err);
    remove_folder(folder);
    if (ok && !app->completed)
        buffer_printf(&fetcher->found->problems,
                      "%s is still running; this is its log so far, and opening it again fetches more\n", app->id);
    return ok;
}

static bool fetch_application(struct fetcher *fetcher, const char *word, struct error *err)
{
    struct store *store = fetcher->workspace->store;
    struct history_address address;
    struct listed_apps attempts;
    if (!history_parse(fetcher->remote, word, &address, &fetcher->arena, err))
        return false;
    if (!address.app)
        return fail(err, "%s is a whole server; `sparktop %s` lists its applications", address.base, address.base);
    const char *page = history_page(&address, &fetcher->arena);
    if (add_if_known(fetcher, store_run_of_app(store, address.app, address.attempt)) ||
        add_if_known(fetcher, store_run_from(store, page)))
        return true;
    if (!history_list(fetcher->remote, &address, (struct app_filter){NONE, NONE}, fetcher->workspace->progress,
                      &attempts, &fetcher->arena, err))
        return false;
    const struct listed_app *wanted = attempts.at;
    while (wanted < attempts.at + attempts.n && address.attempt && !text_is(wanted->attempt, address.attempt))
        wanted++;
    if (wanted == attempts.at + attempts.n)
        return fail(err, "%s has no attempt %s of %s", address.base, or_else(address.attempt, "at all"), address.app);
    if (!fetch_attempt(fetcher, address, wanted, err))
        return false;
    if (!address.attempt && attempts.n > 1)
        buffer_printf(&fetcher->found->problems, "%s has %s attempts; this is the last, and %s/N names another\n",
                      address.app, NUMBER(attempts.n), page);
    store_keep_address(store, fetcher->found->newest_id, page, &(struct error){0});
    return true;
}

static bool fetch_with_tool(struct fetcher *fetcher, const char *address, int depth, struct error *err);

static bool is_part_of_a_log(const char *name)
{
    return !ends_with(name, "/") &&
           (starts_with_any(name, "events_|eventlog-") || is_any(name, "eventlog|eventlog.gz"));
}

/* A history folder is taken a log at a time, so that the known ones are skipped and the disk holds only one. */
static bool fetch_each(struct fetcher *fetcher, const char *folder, struct words names, int depth, struct error *err)
{
    size_t before = fetcher->found->run_ids.n;
    fail(err, "%s holds no event log", folder);
    struct error first = *err;
    EACH (name, names) {
        if (depth < DEEPEST_FOLDER &&
            fetch_with_tool(fetcher, arena_printf(&fetcher->arena, "%s%s", folder, *name), depth + 1, err))
            continue;
        if (err->cancelled)
            return false;
        buffer_printf(&fetcher->found->problems, "%s\n", err->text);
    }
    *err = first;
    return fetcher->found->run_ids.n > before;
}

/* Leaves a copy of one log at `path`, or else the entries of a folder of logs in `names`. */
static bool copy_or_list(struct fetcher *fetcher, const char *address, const char *scratch, const char *path,
                         struct words *names, struct error *err)
{
    const struct progress *progress = fetcher->workspace->progress;
    struct arena *arena = &fetcher->arena;
    bool is_folder = ends_with(address, "/");
    struct error as_file = {0};
    struct stat status = {0};
    if (!is_folder && tool_read(fetcher->remote, address, path, progress, &as_file) && stat(path, &status) == 0 &&
        status.st_size)
        return true;
    const char *folder = arena_printf(arena, "%s%s", address, is_folder ? "" : "/");
    if (as_file.cancelled || as_file.is_foreign ||
        !tool_list(fetcher->remote, folder, scratch, progress, names, arena, err) || !names->n) {
        if (*as_file.text && !err->cancelled)
            *err = as_file;
        else if (!*err->text)
            fail(err, "it is empty");
        return false;
    }
    bool is_one_log = false;
    EACH (name, *names)
        is_one_log |= is_part_of_a_log(*name);
    remove(path);
    bool ok = !is_one_log || mkdir(path, S_IRWXU) == 0 || fail(err, "cannot make a temporary folder");
    for (size_t i = 0; ok && is_one_log && i < names->n; i++)
        ok = !is_part_of_a_log(names->at[i]) ||
             tool_read(fetcher->remote, arena_printf(arena, "%s%s", folder, names->at[i]),
                       arena_printf(arena, "%s/%s", path, names->at[i]), progress, err);
    names->n = is_one_log ? 0 : names->n;
    return ok;
}

static bool fetch_with_tool(struct fetcher *fetcher, const char *address, int depth, struct error *err)
{
    struct store *store = fetcher->workspace->store;
    struct arena *arena = &fetcher->arena;
    const char *bare = arena_text(arena, address, strlen(address) - ends_with(address, "/"));
    struct buffer safe = {0};
    buffer_add_redacted(&safe, bare);
    const char *shown = buffer_finish(&safe, arena);
    struct words names = {0};
    if (add_if_known(fetcher, store_run_from(store, shown)))
        return true;
    *err = (struct error){0};
    const char *scratch = scratch_folder(arena, err);
    const char *path = arena_printf(arena, "%s/%s", or_else(scratch, ""),
                                    *base_name(bare) == '.' ? "log" : or_else(base_name(bare), "log"));
    bool ok = scratch && (copy_or_list(fetcher, address, scratch, path, &names, err) ||
                          (!err->cancelled && fail_within(err, shown)));
    int64_t id = ok && !names.n ? import_copy(fetcher, path, shown, err) : NONE;
    remove_folder(scratch);
    if (id > 0 && address_names_run(store, id, shown))
        store_keep_address(store, id, shown, &(struct error){0});
    return ok && id && (!names.n || fetch_each(fetcher, arena_printf(arena, "%s/", bare), names, depth, err));
}

bool names_remote(const struct workspace *workspace, const char *word)
{
    const struct remote *remote = remote_of(workspace);
    return is_web_address(word) ||
           (!names_input(word) && (tool_for(remote, word) || (remote->server && is_application_id(word) &&
                                                              !known(store_find(workspace->store, word)))));
}

bool names_server(const struct workspace *workspace, const char *word)
{
    struct arena scratch = {0};
    struct history_address address;
    bool whole = is_web_address(word) &&
                 history_parse(remote_of(workspace), word, &address, &scratch, &(struct error){0}) && !address.app;
    arena_free(&scratch);
    return whole;
}

bool workspace_resolve(struct workspace *workspace, const char *word, struct imported *found, struct error *err)
{
    struct fetcher fetcher = {workspace, remote_of(workspace), found};
    *found = (struct imported){.newest_id = NONE};
    if (!names_remote(workspace, word)) {
        bool is_id = is_application_id(word) && !names_input(word) && !known(store_find(workspace->store, word));
        return (is_id && add_if_known(&fetcher, store_run_of_app(workspace->store, word, NULL))) ||
               store_resolve(workspace->store, word, workspace->progress, found, err);
    }
    bool ok = tool_for(fetcher.remote, word) ? fetch_with_tool(&fetcher, word, 0, err)
                                             : fetch_application(&fetcher, word, err);
    if (ok)
        *err = (struct error){0};
    arena_free(&fetcher.arena);
    return ok;
}

bool workspace_import_server(struct workspace *workspace, const char *word, struct app_filter filter,
                             struct imported *found, struct error *err)
{
    struct fetcher fetcher = {workspace, remote_of(workspace), found};
    struct history_address address;
    struct listed_apps apps = {0};
    *found = (struct imported){.newest_id = NONE};
    bool ok = history_parse(fetcher.remote, word, &address, &fetcher.arena, err) &&
              history_list(fetcher.remote, &address, filter, workspace->progress, &apps, &fetcher.arena, err);
    for (size_t i = 0; ok && i < apps.n; i++) {
        if (!apps.at[i].completed || fetch_attempt(&fetcher, address, &apps.at[i], err))
            continue;
        ok = !err->cancelled;
        buffer_printf(&found->problems, "%s: %s\n", apps.at[i].id, err->text);
    }
    if (apps.n >= MOST_LISTED_APPS)
        buffer_printf(&found->problems, "only the newest %s applications were listed; --until reaches earlier ones\n",
                      NUMBER(apps.n));
    struct slice first = first_line(found->problems.at);
    if (ok && !found->run_ids.n)
        ok = first.n ? fail(err, "%.*s", (int)first.n, first.at)
                     : fail(err, "%s lists no finished application that fits", address.base);
    arena_free(&fetcher.arena);
    return ok;
}

void kept_list_free(struct kept_list *kept)
{
    if (kept)
        arena_free(&kept->arena);
    free(kept);
}

const struct server_list *workspace_server_list(struct workspace *workspace, const char *word, bool afresh,
                                                struct error *err)
{
    struct kept_list *kept = workspace->server_list;
    if (!kept || afresh || !text_is(kept->word, word)) {
        kept_list_free(kept);
        kept = workspace->server_list = xcalloc(1, sizeof *kept);
        kept->word = arena_printf(&kept->arena, "%s", word);
        kept->ok = history_parse(remote_of(workspace), word, &kept->list.address, &kept->arena, &kept->error) &&
                   history_list(remote_of(workspace), &kept->list.address, (struct app_filter){NONE, NONE},
                                workspace->progress, &kept->list.apps, &kept->arena, &kept->error);
    }
    *err = kept->error;
    return kept->ok ? &kept->list : NULL;
}

int64_t workspace_fetch_listed(struct workspace *workspace, size_t index, struct error *err)
{
    const struct server_list *list = &workspace->server_list->list;
    struct imported found = {.newest_id = NONE};
    struct fetcher fetcher = {workspace, remote_of(workspace), &found};
    int64_t id = fetch_attempt(&fetcher, list->address, &list->apps.at[index], err) ? found.newest_id : NONE;
    buffer_put(&workspace->notes, buffer_text(&found.problems));
    imported_free(&found);
    arena_free(&fetcher.arena);
    return id;
}
