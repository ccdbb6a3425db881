#include "analysis/usage.h"

#include "analysis/settings.h"
#include "stats/order.h"

static int64_t overhead_bytes(const struct study *study, int64_t heap_bytes)
{
    int64_t bytes = setting_number(study, 0, "spark.executor.memoryOverhead");
    if (study->local)
        return NONE;
    if (known(bytes) ||
        parse_bytes(or_else(run_setting(study->run, 0, "spark.yarn.executor.memoryOverhead"), ""), MIB, &bytes))
        return bytes;
    double factor = setting_fraction(study, 0, "spark.executor.memoryOverheadFactor");
    bool kubernetes = starts_with(run_setting(study->run, 0, "spark.master"), "k8s");
    if (factor <= 0)
        factor = kubernetes && study->language == LANGUAGE_PYTHON ? 0.4 : 0.1;
    return known(heap_bytes) ? MAX(scale(heap_bytes, factor), 384 * MIB) : NONE;
}

struct usage study_usage(const struct study *study)
{
    struct usage usage = {
        .executors = study->account.most_executors,
        .heap_bytes = setting_number(study, 0, heap_setting(study)),
        .pool_bytes = NONE,
        .dynamic = setting_on(study, 0, "spark.dynamicAllocation.enabled") && !study->local,
        .peak_task_bytes = NONE,
        .busy_share = ratio(study->account.busy_slot_ms, study->account.slot_ms),
        .totals = totals_blank(),
    };
    usage.overhead_bytes = overhead_bytes(study, usage.heap_bytes);
    struct totals workers = totals_blank();
    int_vec cores = {0};
    EACH (executor, study->run->executors) {
        if (executor->cores > 0) {
            vec_push(&cores, executor->cores);
            usage.pool_bytes = MAX(usage.pool_bytes, executor->pool_bytes);
            totals_add(&workers, &executor->totals);
        }
    }
    usage.cores = median(&cores);
    vec_free(&cores);
    memcpy(usage.peak, workers.peak, sizeof usage.peak);
    EACH_STAGE (stage, study) {
        totals_add(&usage.totals, &stage->totals);
        for (size_t row = 0; stage->totals.sum[TASK_PEAK_MEMORY_BYTES] > 0 && row < stage->tasks.n; row++)
            usage.peak_task_bytes = MAX(usage.peak_task_bytes, task_get(&stage->tasks, row, TASK_PEAK_MEMORY_BYTES));
    }
    usage.gc_share = ratio(usage.totals.sum[TASK_GC_MS], usage.totals.sum[TASK_RUN_MS]);
    return usage;
}
