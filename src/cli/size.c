#include "cli/commands.h"
#include "pages/guide.h"
#include "report/report.h"

static void print_json(const struct sizing *sizing, const struct prices *prices, struct arena *arena)
{
    struct json_writer json = json_begin_document(stdout);
    json_put_flag(&json, "fits", !sizing->problem);
    json_put_text(&json, "problem", sizing->problem);
    json_put_integer(&json, "executor_cores", sizing->cores);
    json_put_integer(&json, "heap_bytes", sizing->heap_bytes);
    json_put_integer(&json, "overhead_bytes", sizing->overhead_bytes);
    json_put_integer(&json, "executors_per_node", sizing->per_node);
    json_put_integer(&json, "executors", sizing->executors);
    json_put_integer(&json, "parallelism", sizing->parallelism);
    json_put_money(&json, "cost", price_of(prices, sizing_holding(sizing)));
    json_put_table(&json, "lines", sizing_table(sizing, arena));
    json_put_settings(&json, "settings", sizing->settings.at, sizing->settings.n);
    json_end_object(&json);
}

enum status run_size(struct cli *cli, struct error *err)
{
    struct cluster cluster = cluster_blank();
    for (int input = 0; input < SIZING_INPUTS; input++)
        if (!cluster_set(&cluster, (enum sizing_input)input,
                         or_else(cli_option(cli, (enum option_id)(OPTION_NODES + input)), ""), err))
            return STATUS_ERROR;
    bool begun = known(cluster.given[NODES]) || known(cluster.given[NODE_CORES]) || known(cluster.given[NODE_MEMORY]);
    if (!cluster_is_complete(&cluster) && (begun || !cli_operand(cli, 0)))
        return status_of(fail(
            err,
            "size needs --nodes, --node-cores and --node-memory, as in --nodes 10 --node-cores 32 --node-memory 128g"));
    struct context *context =
        cli_operand(cli, 0) ? cli_open(cli, cli_operand(cli, 0), err) : workspace_context(&cli->workspace, 0, err);
    if (!context)
        return STATUS_ERROR;
    context->cluster = cluster;
    struct output output = cli_output(cli);
    struct sizing sizing = size_executors(&cluster, context->analysis, &context->arena);
    if (output.format == FORMAT_JSON)
        print_json(&sizing, &cli->workspace.prices, &context->arena);
    else if (output.format == FORMAT_CSV)
        write_table(&output, sizing_table(&sizing, &context->arena), "lines");
    else
        write_page(&output, context, TARGET(PLACE_SIZE));
    return STATUS_DONE;
}
