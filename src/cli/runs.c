#include "cli/commands.h"

enum status run_runs(struct cli *cli, struct error *err)
{
    struct host *host = cli_host(cli, err);
    struct run_list list = {0};
    /* The page would show a damaged store as text; here it must be an error. */
    bool ok = host && store_list(host->store, &list, err);
    run_list_free(&list);
    if (ok) {
        struct output output = cli_output(cli);
        write_page(&output, host_context(host, 0, err), TARGET(PLACE_LIBRARY));
    }
    return status_of(ok);
}
