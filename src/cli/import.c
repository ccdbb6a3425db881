#include "cli/commands.h"

#include "stats/order.h"

#include <errno.h>
#include <stdio.h>

/* A path that yields nothing is reported, and counted in `*bad_paths`; only a cancellation fails. */
static bool import_path(struct cli *cli, const char *path, int_vec *ids, size_t *new_runs, size_t *bad_paths,
                        struct error *err)
{
    struct imported found = {0};
    bool ok = names_input(path) ? cli_resolve(cli, path, &found, err) : fail(err, "%s: %s", path, strerror(ENOENT));
    EACH (id, found.run_ids)
        vec_push(ids, *id);
    *new_runs += found.new_runs;
    imported_free(&found);
    if (!ok && !err->cancelled) {
        cli_say("%s", err->text);
        ++*bad_paths;
    }
    return !err->cancelled;
}

enum status run_import(struct cli *cli, struct error *err)
{
    int_vec ids = {0};
    size_t new_runs = 0;
    size_t bad_paths = 0;
    bool ok = cli_store(cli, err);
    EACH (path, cli->arguments.operands)
        ok = ok && import_path(cli, *path, &ids, &new_runs, &bad_paths, err);
    sort_unique(&ids);
    if (ids.n == 1)
        printf("%s run %s\n", new_runs ? "Imported" : "Already stored as", ID(ids.at[0]));
    else if (ids.n)
        printf("Imported %s new run%s; %s already stored\n", NUMBER(new_runs), plural((int64_t)new_runs),
               NUMBER(ids.n - new_runs));

    const char *label = cli_option(cli, OPTION_LABEL);
    if (ok && label && ids.n)
        ok = ids.n == 1 ? store_label(cli->store, ids.at[0], label, err)
                        : fail(err, "a label names one run, and these are %s; none was labelled", NUMBER(ids.n));
    if (ok && bad_paths)
        ok = fail(err, "%s path%s could not be imported", NUMBER(bad_paths), plural((int64_t)bad_paths));
    vec_free(&ids);
    return status_of(ok);
}
