#include "report/report.h"
#include "cli/commands.h"

enum status run_report(struct cli *cli, struct error *err)
{
    EACH (gate, cli->arguments.values[OPTION_FAIL_ON])
        if (!gate_is_valid(*gate))
            return status_of(fail(
                err, "--fail-on takes critical, warning or a rule's name, not %s; `sparktop help rules` lists them",
                *gate));
    bool brief = cli_option(cli, OPTION_BRIEF);
    if (brief && !text_is(or_else(cli_option(cli, OPTION_FORMAT), "json"), "json"))
        return status_of(fail(err, "--brief is JSON, and cannot be %s", cli_option(cli, OPTION_FORMAT)));
    struct context *context = cli_open(cli, cli_operand(cli, 0), err);
    if (!context)
        return STATUS_ERROR;
    struct output output = cli_output(cli);
    if (brief)
        report_brief(context, output.file);
    else
        report_run(context, &output);
    enum status status = STATUS_DONE;
    EACH (gate, cli->arguments.values[OPTION_FAIL_ON]) {
        if (gate_trips(context->diagnosis, *gate)) {
            cli_say("--fail-on %s tripped", *gate);
            status = STATUS_TRIPPED;
        }
    }
    if (status == STATUS_DONE && cli_option(cli, OPTION_FAIL_ON) && !run_is_over(context->run) &&
        context->scope.kind == SCOPE_RUN) {
        cli_say("the log has no end, so the gate cannot be decided");
        status = STATUS_UNDECIDED;
    }
    if (status == STATUS_DONE && cli_option(cli, OPTION_FAIL_ON) && missing_evidence(context->analysis)) {
        cli_say("%s, so the gate cannot be decided", missing_evidence(context->analysis));
        status = STATUS_UNDECIDED;
    }
    return status;
}
