#include "cli/commands.h"
#include "pages/output.h"

enum status run_scan(struct cli *cli, struct error *err)
{
    struct arena arena = {0};
    struct scan scan;
    struct meter meter;
    if (!cli_check_pipe(cli_operand(cli, 0), err))
        return STATUS_ERROR;
    bool ok = scan_text(cli_operand(cli, 0), meter_start(&meter, cli->unicode), &scan, &arena, err);
    meter_stop(&meter);
    if (ok && scan.is_event_log)
        cli_say("this looks like an event log, of which `sparktop report` tells much more");
    struct output output = cli_output(cli);
    struct doc *doc = doc_new(&arena, output_width(&output));
    add_scan(doc, &scan);
    if (ok && is_for_programs(output.format))
        write_table(&output, scan_table(&scan, &arena), "signatures");
    else if (ok)
        write_doc(&output, doc);
    arena_free(&arena);
    return status_of(ok);
}
