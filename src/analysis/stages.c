#include "analysis/stages.h"

#include "analysis/usage.h"
#include "stats/order.h"

const char *const bottleneck_names[BOTTLENECK_COUNT] = {
    "unknown", "CPU",        "Python or native", "memory",    "I/O",    "waiting",
    "shuffle", "scheduling", "long tail",        "few tasks", "driver", "failures",
};

struct tally {
    int64_t longest_ms, its_unpacking_ms, lost_ms;
};

static struct tally tally_tasks(const struct stage *stage)
{
    struct tally tally = {0};
    for (size_t row = 0; row < stage->tasks.n; row++) {
        int64_t ms = or_zero(task_get(&stage->tasks, row, TASK_DURATION_MS));
        if (ms > tally.longest_ms) {
            tally.longest_ms = ms;
            tally.its_unpacking_ms = task_get(&stage->tasks, row, TASK_DESERIALIZE_MS);
        }
        if (task_get(&stage->tasks, row, TASK_OUTCOME) == OUTCOME_FAILED)
            tally.lost_ms = add_known(tally.lost_ms, ms);
    }
    return tally;
}

static enum bottleneck judge(const struct analysis *analysis, const struct stage *stage, const char **why)
{
    const struct stage_facts *facts = facts_of(analysis, stage);
    struct tally tally = tally_tasks(stage);
    int64_t task_ms = stage_sum(stage, TASK_DURATION_MS);
    int64_t tasks = (int64_t)stage->tasks.n;
    int64_t waves_ms = or_zero(task_ms) / MAX(MIN(facts->slots, tasks), 1);
    double overhead =
        ratio(add_known(stage_sum(stage, TASK_SCHEDULER_DELAY_MS), stage_sum(stage, TASK_DESERIALIZE_MS)), task_ms);
    double shuffle = ratio(add_known(stage_sum(stage, TASK_FETCH_WAIT_MS),
                                     scale(stage_sum(stage, TASK_SHUFFLE_WRITE_NS), 1.0 / NS_PER_MS)),
                           task_ms);
    double cpu = ratio(stage_sum(stage, TASK_CPU_NS), scale(stage_sum(stage, TASK_RUN_MS), NS_PER_MS));

#define VERDICT(bottleneck, ...) (*why = arena_printf(analysis->arena, __VA_ARGS__), bottleneck)
    if (task_ms <= 0)
        return VERDICT(BOTTLENECK_UNKNOWN, "no task has finished");
    if (stage->status == STAGE_FAILED)
        return VERDICT(BOTTLENECK_FAILURES, "the stage failed after %s of %s tasks", NUMBER(stage_successes(stage)),
                       NUMBER(stage->planned_tasks));
    if (ratio(tally.lost_ms, task_ms) > 0.3)
        return VERDICT(BOTTLENECK_FAILURES, "failed tasks took %s of task time", SHARE(ratio(tally.lost_ms, task_ms)));
    if (tasks > 2 && tally.longest_ms > 3 * (task_ms - tally.longest_ms) / (tasks - 1) &&
        ratio(tally.longest_ms, span_length(facts->span)) > 0.5 && tally.longest_ms > waves_ms)
        return tally.its_unpacking_ms > tally.longest_ms / 2
                   ? VERDICT(BOTTLENECK_TAIL, "one task spent %s fetching and deserializing code",
                             MS(tally.its_unpacking_ms))
                   : VERDICT(BOTTLENECK_TAIL, "one task took %s out of %s", MS(tally.longest_ms),
                             MS(span_length(facts->span)));
    if (tasks * 2 <= facts->slots)
        return VERDICT(BOTTLENECK_FEW_TASKS, "%s task%s for %s slots", NUMBER(tasks), plural(tasks),
                       NUMBER(facts->slots));
    if (stage_gc_share(stage) > 0.2)
        return VERDICT(BOTTLENECK_MEMORY, "GC is %s of task time", SHARE(stage_gc_share(stage)));
    if (ratio(stage_sum(stage, TASK_DISK_SPILL_BYTES),
              add_known(stage_sum(stage, TASK_INPUT_BYTES), stage_sum(stage, TASK_SHUFFLE_READ_BYTES))) > 0.25)
        return VERDICT(BOTTLENECK_MEMORY, "%s spilled to disk", BYTES(stage_sum(stage, TASK_DISK_SPILL_BYTES)));
    if (ratio(stage_sum(stage, TASK_GETTING_RESULT_MS), task_ms) > 0.3)
        return VERDICT(BOTTLENECK_DRIVER, "%s of results went to the driver",
                       BYTES(stage_sum(stage, TASK_RESULT_BYTES)));
    if (overhead > 0.4)
        return VERDICT(BOTTLENECK_SCHEDULING, "launching the tasks took %s of their time", SHARE(overhead));
    if (shuffle > 0.3)
        return VERDICT(BOTTLENECK_SHUFFLE, "shuffle waits and writes are %s of task time", SHARE(shuffle));
    if (facts->outside_jvm)
        return VERDICT(BOTTLENECK_OUTSIDE_JVM, "the work is outside the JVM, where the log cannot see");
    if (!known(stage_sum(stage, TASK_CPU_NS)))
        return VERDICT(BOTTLENECK_UNKNOWN, "this version of Spark did not record CPU time");
    bool busy = cpu + ratio(stage_sum(stage, TASK_GC_MS), stage_sum(stage, TASK_RUN_MS)) >= 0.4;
    bool moves_data = add_known(stage_sum(stage, TASK_INPUT_BYTES), stage_sum(stage, TASK_OUTPUT_BYTES)) > 0;
    enum bottleneck idle = moves_data ? BOTTLENECK_IO : BOTTLENECK_WAITING;
    return VERDICT(busy ? BOTTLENECK_CPU : idle, "tasks used the CPU for %s of their run time", SHARE(MIN(cpu, 1)));
#undef VERDICT
}

enum bottleneck stage_bottleneck(const struct analysis *analysis, const struct stage *stage, const char **why)
{
    const char *unused = NULL;
    return judge(analysis, stage, why ? why : &unused);
}

struct ids costly_stages(const struct analysis *analysis, size_t most)
{
    int_vec keys = {0};
    VEC(uint32_t) indices = {0};
    EACH_STAGE (stage, analysis) {
        vec_push(&keys, LARGEST_SUM - facts_of(analysis, stage)->wall_ms);
        vec_push(&indices, (uint32_t)stage_index(analysis, stage));
    }
    sort_values(keys.at, indices.at, keys.n);
    size_t count = MIN(most, indices.n);
    int64_t *costly = arena_alloc(analysis->arena, count, sizeof *costly);
    for (size_t i = 0; i < count; i++)
        costly[i] = indices.at[i];
    vec_free(&keys);
    vec_free(&indices);
    return (struct ids){costly, count};
}
