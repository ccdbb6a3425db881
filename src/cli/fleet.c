#include "cli/commands.h"
#include "report/report.h"
#include "workspace/summaries.h"

static bool gather(struct cli *cli, summary_vec *summaries, struct arena *arena, struct error *err)
{
    struct workspace *workspace = &cli->workspace;
    int_vec ids = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < cli->arguments.operands.n; i++) {
        const char *word = cli_operand(cli, i);
        struct imported found = {0};
        if (!names_summaries(word))
            ok = cli_resolve(cli, word, &found, err);
        else if (workspace->redaction_key)
            ok = fail(err, "--redact needs the logs, and %s has only their summaries", word);
        else
            ok = read_summaries(word, summaries, &workspace->notes, arena, err);
        EACH (id, found.run_ids)
            vec_push(&ids, *id);
        imported_free(&found);
    }
    ok = ok && ((cli->arguments.operands.n && !ids.n) ||
                cli_summarise(cli, (struct ids){ids.at, ids.n}, summaries, arena, err));
    vec_free(&ids);
    return ok;
}

bool cli_summarise(struct cli *cli, struct ids run_ids, summary_vec *summaries, struct arena *arena, struct error *err)
{
    struct meter meter;
    cli->workspace.progress = meter_start(&meter, cli->unicode);
    bool ok = workspace_summaries(&cli->workspace, run_ids, summaries, arena, err);
    cli->workspace.progress = NULL;
    meter_stop(&meter);
    return ok;
}

static void print_summaries(const summary_vec *summaries)
{
    EACH (summary, *summaries) {
        char *line = summary_json(summary);
        puts(line);
        free(line);
    }
}

enum status run_fleet(struct cli *cli, struct error *err)
{
    struct arena arena = {0};
    summary_vec summaries = {0};
    struct workspace *workspace = cli_workspace(cli, err);
    enum status status = status_of(workspace && gather(cli, &summaries, &arena, err));
    cli_say_lines(cli->workspace.notes.at);
    buffer_clear(&cli->workspace.notes);
    if (status == STATUS_DONE && cli_option(cli, OPTION_SUMMARIES)) {
        print_summaries(&summaries);
    } else if (status == STATUS_DONE) {
        struct fleet fleet = rank_fleet(&summaries, &workspace->prices, &arena);
        struct output output = cli_output(cli);
        workspace->fleet = cli->arguments.operands.n ? &fleet : NULL;
        if (cli_is_interactive(cli))
            status = cli_console(cli, workspace_context(workspace, 0, err), TARGET(PLACE_FLEET), err);
        else
            report_fleet(&fleet, &workspace->prices, &output);
        workspace->fleet = NULL;
    }
    vec_free(&summaries);
    arena_free(&arena);
    return status;
}
