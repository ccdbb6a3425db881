#include "cli/commands.h"
#include "report/report.h"
#include "stats/order.h"
#include "workspace/comparing.h"

struct timed_run {
    struct context *context;
    int64_t duration_ms;
};

/* The median run of a side, with the durations of all. Of an even number it is the faster of the middle two.
 * It may have been dropped to make room for the later ones. */
static struct context *open_side(struct cli *cli, const word_vec *words, int_vec *durations, struct error *err)
{
    VEC(struct timed_run) runs = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < words->n; i++) {
        struct context *context = cli_open(cli, words->at[i], err);
        ok = context != NULL;
        for (size_t j = 0; ok && j < runs.n; j++)
            ok = context_run_id(runs.at[j].context) != context_run_id(context) ||
                 fail(err, "%s is the same run as %s, and would hide the noise", words->at[i], words->at[j]);
        if (ok && words->n > 1 &&
            (run_failed(context->run) || (!run_is_over(context->run) && !context->run->batches.n)))
            ok = fail(err, "%s failed or has no end, so its duration says nothing; leave it out", words->at[i]);
        if (ok) {
            vec_push(&runs, (struct timed_run){context, context->analysis->account.duration_ms});
            vec_push(durations, context->analysis->account.duration_ms);
        }
    }
    sort_values(durations->at, NULL, durations->n);
    struct context *median = NULL;
    EACH (run, runs)
        if (ok && run->duration_ms == durations->at[(durations->n - 1) / 2])
            median = run->context;
    vec_free(&runs);
    return median;
}

static enum status apply_gates(const struct cli *cli, const struct comparison *comparison)
{
    enum status status = STATUS_DONE;
    EACH (gate, cli->arguments.values[OPTION_FAIL_ON]) {
        enum gate_result result = compare_gate(comparison, *gate);
        if (result != GATE_PASSES)
            cli_say("--fail-on %s %s", *gate, result == GATE_TRIPS ? "tripped" : "cannot be decided from these logs");
        if (result == GATE_TRIPS || (result == GATE_UNDECIDED && status == STATUS_DONE))
            status = result == GATE_TRIPS ? STATUS_TRIPPED : STATUS_UNDECIDED;
    }
    return status;
}

enum status run_compare(struct cli *cli, struct error *err)
{
    word_vec *sides[BOTH] = {&cli->arguments.values[OPTION_A], &cli->arguments.values[OPTION_B]};
    size_t operands = cli->arguments.operands.n;
    if (operands ? operands != 2 || sides[A]->n || sides[B]->n : !sides[A]->n || !sides[B]->n)
        return status_of(fail(err, "compare needs two runs, or some with -a and some with -b"));
    EACH (gate, cli->arguments.values[OPTION_FAIL_ON])
        if (!compare_gate_is_valid(*gate))
            return status_of(fail(err,
                                  "--fail-on takes slower or costlier, with or without a limit such as slower:10%%, or "
                                  "new-findings, not %s",
                                  *gate));
    for (size_t side = 0; side < operands; side++)
        vec_push(sides[side], cli_operand(cli, side));

    int_vec durations[BOTH] = {{0}};
    struct context *a = open_side(cli, sides[A], &durations[A], err);
    context_hold(a);
    struct context *b = a ? open_side(cli, sides[B], &durations[B], err) : NULL;
    const struct comparison *comparison =
        b ? workspace_compare((struct compared_side){a, {durations[A].at, durations[A].n}},
                              (struct compared_side){b, {durations[B].at, durations[B].n}}, err)
          : NULL;
    enum status status = STATUS_ERROR;
    if (comparison) {
        struct output output = cli_output(cli);
        report_comparison(comparison, a, b, &output);
        status = apply_gates(cli, comparison);
    }
    context_release(a);
    vec_free(&durations[A]);
    vec_free(&durations[B]);
    return status;
}
