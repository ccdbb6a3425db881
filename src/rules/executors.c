/* The executors' shape and number. */
#include "rules/costs.h"
#include "stats/order.h"

#define LONGEST_REQUEST_MS (2 * MINUTE_MS)

static void fix_shape(struct draft *draft, int64_t cores, int64_t heap_bytes)
{
    struct checker *checker = draft->checker;
    const struct usage *usage = &checker->usage;
    draft->it.where = "executors";
    draft->it.figure = SAY("%s core%s, %s", NUMBER(usage->cores), plural(usage->cores), BYTES(usage->heap_bytes));
    const char *advice = cores == usage->cores ? SAY("Give each executor %s of heap", BYTES(heap_bytes))
                                               : SAY("Use executors of %s core%s and %s", NUMBER(cores), plural(cores),
                                                     BYTES(heap_bytes));
    show_heap(draft);
    draft_fix(draft, "shape", FIX_RESOURCES, advice, "%s. Run sparktop size to fit the executors to your machines.",
              advice);
    draft_set(draft, "spark.executor.memory", format_spark_size(heap_bytes).text);
    if (cores != usage->cores)
        draft_set(draft, "spark.executor.cores", ID(cores));
    if (cores != usage->cores && !usage->dynamic && setting_text(checker->run, 0, "spark.executor.instances"))
        draft_set(draft, "spark.executor.instances", ID(divide_up(usage->executors * usage->cores, cores)));
}

void check_executor_shape(struct checker *checker)
{
    const struct usage *usage = &checker->usage;
    if (usage->totals.succeeded && !known(usage->peak[PEAK_HEAP]))
        add_blind_spot(checker, "The log has no samples of executor memory, so it cannot show unused heap.",
                       checker->analysis->platform.version >= 300 ? "spark.executor.metrics.pollingInterval=1s" : NULL);
    if (runs_locally(checker->analysis) || usage->cores <= 0 || usage->heap_bytes <= 0)
        return;
    int64_t core_bytes = usage->heap_bytes / usage->cores;
    int64_t harm_ms = 0;
    EACH_STAGE (stage, checker->analysis)
        if (gc_share(stage) > checker->limit[GC_SHARE] ||
            (stage_sum(stage, TASK_DISK_SPILL_BYTES) > MIB && !stage_is_skewed(checker, stage)))
            harm_ms += stage_wall_ms(checker->analysis, stage);
    bool harmed = usage_gc_wants_heap(usage, checker->limit[GC_SHARE]) ||
                  ratio(usage->totals.sum[TASK_DISK_SPILL_BYTES], usage->totals.sum[TASK_SHUFFLE_READ_BYTES]) > 0.25;
    if (harmed && (usage->cores >= 2 * USUAL_CORES || (core_bytes < 2 * GIB && usage->cores > 1))) {
        struct draft *draft = draft_new(checker, NULL, "crowded");
        int64_t cores = MIN(usage->cores, USUAL_CORES);
        int64_t spilled = usage->totals.sum[TASK_DISK_SPILL_BYTES];
        draft->most = SEVERITY_WARNING;
        draft->if_cheap = INFO_IF_IT_SCALES;
        draft->it.cost_ms = harm_ms;
        EACH_STAGE (stage, checker->analysis)
            if (gc_share(stage) > checker->limit[GC_SHARE] || stage_sum(stage, TASK_DISK_SPILL_BYTES) > MIB)
                draft_spare(draft, stage,
                            MIN(or_zero(stage_sum(stage, TASK_GC_MS)) / 2 +
                                    cost_ms(stage_sum(stage, TASK_DISK_SPILL_BYTES), SPILLED_BYTE_NS / 2),
                                run_ms_of(stage) / 2));
        draft_basis(draft, FROM_EXPERIMENTS, "The estimate replays the run with half of the GC and of the spill.");
        draft->it.summary = SAY("Executors of %s cores have %s of heap per core. GC took %s of task time%s.",
                                NUMBER(usage->cores), BYTES(core_bytes), SHARE(usage->gc_share),
                                spilled > 0 ? SAY(", and tasks spilled %s", BYTES(spilled)) : "");
        fix_shape(draft, cores,
                  cores == usage->cores ? usage_larger_heap(usage)
                                        : cores * CLAMP(divide_up(core_bytes, GIB / 2), 2, 7) * GIB);
    } else if (!harmed && usage_heap_is_roomy(usage) && 4 * usage_enough_heap(usage) <= 3 * usage->heap_bytes &&
               !checker->failures.groups.n && checker->analysis->account.active_ms > MINUTE_MS) {
        struct draft *draft = draft_new(checker, NULL, "roomy");
        draft->if_cheap = INFO_ANYWAY;
        draft->it.summary = SAY("Executors have %s of heap, and no sample shows more than %s in use.",
                                BYTES(usage->heap_bytes), BYTES(usage->peak[PEAK_HEAP]));
        draft->it.unknown = "Memory between samples is not recorded.";
        fix_shape(draft, usage->cores, usage_enough_heap(usage));
    }
}

/* Adds, for each executor that replaced a released one, the time from the start of the job that asked for it. */
static int64_t find_replacements(const struct checker *checker, span_vec *waits)
{
    int_vec released = {0};
    int_vec added = {0};
    EACH (executor, checker->run->executors) {
        if (known(executor->removed_ms) && !executor_was_lost(checker->run, executor))
            vec_push(&released, executor->removed_ms);
        if (known(executor->added_ms))
            vec_push(&added, executor->added_ms);
    }
    sort_values(released.at, NULL, released.n);
    sort_values(added.at, NULL, added.n);
    span_vec jobs = {0};
    EACH (job, checker->run->jobs)
        if (scope_has_job(checker->run, &checker->analysis->scope, job))
            vec_push(&jobs, job_span(checker->run, job));
    spans_merge(&jobs);
    size_t replaced = 0;
    for (size_t i = 0, job = 0; i < added.n && replaced < released.n; i++) {
        while (job < jobs.n && jobs.at[job].to < added.at[i])
            job++;
        if (released.at[replaced] >= added.at[i] || job == jobs.n || jobs.at[job].from > added.at[i])
            continue;
        int64_t from_ms = MAX(MAX(jobs.at[job].from, released.at[replaced]), added.at[i] - LONGEST_REQUEST_MS);
        vec_push(waits, (struct span){from_ms, added.at[i]});
        replaced++;
    }
    spans_merge(waits);
    vec_free(&released);
    vec_free(&added);
    vec_free(&jobs);
    return (int64_t)replaced;
}

void check_executor_churn(struct checker *checker)
{
    span_vec waits = {0};
    int64_t replaced = checker->usage.dynamic ? find_replacements(checker, &waits) : 0;
    int64_t wait_ms = spans_length(&waits);
    vec_free(&waits);
    if (replaced < MAX(limit_of(checker, CHURN_COUNT), 1))
        return;
    int64_t idle_ms = setting_number(checker->run, 0, "spark.dynamicAllocation.executorIdleTimeout");
    struct draft *draft = draft_new(checker, NULL, "");
    /* In a notebook, letting executors go between cells is the point. */
    draft->most = checker->analysis->kind == KIND_INTERACTIVE ? SEVERITY_INFO : SEVERITY_CRITICAL;
    draft->it.cost_ms = wait_ms;
    draft_spare_clock(draft, 0, scale(wait_ms, 0.8));
    draft_basis(draft, FROM_THE_LOG, "The estimate is most of the time that jobs spent waiting for the new executors.");
    draft->it.where = "executors";
    draft->it.figure = SAY("%s released and replaced", NUMBER(replaced));
    draft->it.summary =
        SAY("%s executors were released and then requested again, and jobs waited for the new ones for %s.",
            NUMBER(replaced), MS(wait_ms));
    draft_evidence(draft, "Idle timeout", "%s", MS(idle_ms));
    draft_evidence(draft, "Time with none", "%s", MS(checker->analysis->account.ms[TIME_NO_EXECUTORS]));
    draft_fix(draft, "idle-timeout", FIX_RESOURCES, "Keep idle executors for longer",
              "Keep idle executors through the pauses between jobs. You pay for them while they are idle.");
    draft_set(draft, "spark.dynamicAllocation.executorIdleTimeout", idle_ms < 5 * MINUTE_MS ? "300s" : "600s");
    if (idle_ms >= 10 * MINUTE_MS)
        draft->it.fixes.n--;
    draft_fix(draft, "fixed", FIX_RESOURCES, "Keep a fixed number of executors",
              "For a short or steady job, turn dynamic allocation off and keep a fixed number of executors.");
    draft_set(draft, "spark.dynamicAllocation.enabled", "false");
    draft_set(draft, "spark.executor.instances", ID(checker->usage.executors));
}

static void set_bounds(struct draft *draft, struct allocation had, struct allocation wanted)
{
    const struct run *run = draft->checker->run;
    int64_t each = slots_per_executor(draft->checker->analysis);
    int64_t most = divide_up(wanted.most_slots, each);
    if (wanted.most_slots < had.most_slots)
        draft_set(draft, DYNAMIC "maxExecutors", ID(most));
    if (wanted.least_slots < had.least_slots)
        draft_set(draft, DYNAMIC "minExecutors", ID(divide_up(wanted.least_slots, each)));
    if (wanted.idle_ms < had.idle_ms)
        draft_set(draft, DYNAMIC "executorIdleTimeout", "60s");
    /* Spark refuses to start with more than its maximum. */
    if (setting_number(run, 0, DYNAMIC "initialExecutors") > most)
        draft_set(draft, DYNAMIC "initialExecutors", ID(most));
    if (setting_number(run, 0, "spark.executor.instances") > most)
        draft_set(draft, "spark.executor.instances", ID(most));
}

static void fix_cluster(struct draft *draft, struct allocation had, struct allocation wanted)
{
    struct checker *checker = draft->checker;
    const struct analysis *analysis = checker->analysis;
    int64_t slots = wanted.most_slots;
    int64_t each = slots_per_executor(analysis);
    if (slots < had.most_slots)
        draft_fix(draft, "fewer", FIX_RESOURCES, SAY("Use fewer executors, for %s slots in all", NUMBER(slots)),
                  "The run would take about as long on a smaller cluster. If the work can be split further, you could "
                  "instead use more partitions to fill this cluster.");
    else
        draft_fix(draft, "release", FIX_RESOURCES, "Let idle executors go",
                  "Dynamic allocation kept executors that had no tasks. Loosen its bounds, so that it releases them.");
    if (analysis->platform.vendor == VENDOR_DATABRICKS)
        return;
    if (checker->usage.dynamic)
        set_bounds(draft, had, wanted);
    else if (analysis->platform.manager == MANAGER_STANDALONE)
        draft_set(draft, "spark.cores.max", ID(slots * cores_per_slot(analysis)));
    else
        draft_set(draft, "spark.executor.instances", ID(divide_up(slots, each)));
    if (slots < each)
        draft_set(draft, "spark.executor.cores", ID(slots * cores_per_slot(analysis)));
    draft->it.fixes.at[0].by_settings = draft->it.fixes.at[0].settings.n > 0;
}

void check_idle_cluster(struct checker *checker)
{
    const struct analysis *analysis = checker->analysis;
    const struct account *account = &analysis->account;
    if (runs_locally(analysis) || analysis->kind != KIND_BATCH || checker->failures.cause ||
        !checker->run->info.has_end || !account->busy_slot_ms || account->most_slots <= USUAL_CORES ||
        checker->usage.busy_share >= checker->limit[IDLE_BUSY_SHARE])
        return;
    struct whatif_curve curve = replay_curve(analysis);
    struct whatif as_run = curve.at[curve.own];
    struct allocation had = allocation_of(analysis, as_run.slots);
    struct allocation wanted =
        allocation_loosened(analysis, allocation_of(analysis, curve.at[MIN(curve.enough, curve.own)].slots));
    struct whatif fewest = replay_with(analysis, wanted);
    if (fewest.core_ms > scale(as_run.core_ms, 0.75))
        return;
    struct draft *draft = draft_new(checker, NULL, "");
    draft->most = SEVERITY_WARNING;
    draft->it.cost_ms = account->duration_ms;
    draft->it.saving_core_ms = scale(account->core_ms, 1 - ratio(fewest.core_ms, as_run.core_ms));
    draft->it.basis = SAY("In a replay on %s slots, the run takes %s.", NUMBER(fewest.slots), MS(fewest.predicted_ms));
    draft->it.where = "executors";
    draft->it.figure = SAY("%s slots, %s busy", NUMBER(account->most_slots), SHARE(checker->usage.busy_share));
    draft->it.summary =
        SAY("The run held %s%s slots and used them %s of the time.", checker->usage.dynamic ? "up to " : "",
            NUMBER(account->most_slots), SHARE(checker->usage.busy_share));
    draft_evidence(draft, "Core time", "%s allocated, %s used by tasks", MS(account->core_ms),
                   MS(account->busy_slot_ms * cores_per_slot(analysis)));
    fix_cluster(draft, had, wanted);
}
