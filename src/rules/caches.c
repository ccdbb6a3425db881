/* Caches that do not pay. */
#include "rules/costs.h"

#define LONG_HOLD_MS MINUTE_MS

static struct draft *draft_cache(struct checker *checker, const struct cache *cache, const char *fault)
{
    struct draft *draft =
        draft_new(checker, cache->filled_by, SAY("%s %s", cache->dataframe ? cache->name : "RDD", fault));
    EACH (index, cache->stages)
        draft_mention(draft, &checker->run->stages.at[*index]);
    draft->if_cheap = INFO_IF_IT_SCALES;
    draft->it.where = SAY("%s, stage %s", cache->name, ID(cache->filled_by->id));
    draft->it.figure = fault;
    draft_evidence(draft, "Cache", "%s, %s, reused %s time%s", cache->name, cache->rdd->storage_level,
                   NUMBER(cache->reuses), plural(cache->reuses));
    if (known(cache->memory_bytes))
        draft_evidence(draft, "Size", "%s in memory, %s on disk", BYTES(cache->memory_bytes), BYTES(cache->disk_bytes));
    return draft;
}

static void check_held(struct checker *checker, const struct cache *cache, int64_t last_spill_ms)
{
    int64_t released_ms = min_known(cache->rdd->unpersist_ms, run_span(checker->run).to);
    int64_t held_ms = released_ms - cache->last_use_ms;
    if (held_ms < LONG_HOLD_MS || ratio(held_ms, run_duration_ms(&checker->run->info)) < 0.25 ||
        last_spill_ms <= cache->last_use_ms || rdd_is(checker->run, cache->rdd, RDD_DISK_ONLY))
        return;
    struct draft *draft = draft_cache(checker, cache, "held after its last use");
    draft->if_cheap = INFO_ANYWAY;
    draft->it.cost_ms = 0;
    draft->it.summary =
        SAY("The cache of %s was held for %s after its last use, and later stages spilled.", cache->name, MS(held_ms));
    draft_fix(draft, "unpersist", FIX_OPERATOR, "Unpersist the cache after its last use",
              "Call unpersist after the last action that reads the cache.")
        ->code = "df.unpersist()";
}

/* A cache holds every column, so the stage that fills it reads and encodes far more than the action needed. */
static void price_filling(struct draft *draft, const struct cache *cache)
{
    const struct checker *checker = draft->checker;
    bool opaque = has_opaque_work(checker, cache->filled_by);
    draft_spare_share(draft, cache->filled_by, opaque ? 0.15 : 0.6);
    draft_basis(draft, FROM_EXPERIMENTS,
                "The estimate replays the run without the part of the stage that filled the cache.");
}

/* The scan of a cache that holds a columnar table just as it was read; else NULL. */
static const struct node *plain_source(const struct checker *checker, const struct cache *cache)
{
    const struct node *scan = stage_node(checker->analysis, cache->filled_by, NODE_SCAN);
    const struct node *above = scan ? node_consumer(checker->run, scan) : NULL;
    if (!cache->dataframe || !above || !node_table(scan)->format || !node_table(scan)->format->describes_itself ||
        node_table(scan)->format->by_rows)
        return NULL;
    if (above->kind == NODE_PROJECT && !node_computes(above, EXPR_JVM_UDF | EXPR_COSTLY))
        above = node_consumer(checker->run, above);
    return above && above->kind == NODE_CACHE_SCAN ? scan : NULL;
}

/* Reading the files again for each use would have been quicker than encoding every column once. */
static bool check_plain_copy(struct checker *checker, const struct cache *cache)
{
    const struct node *scan = plain_source(checker, cache);
    if (!scan || !known(node_metric(checker->run, scan, METRIC_SCAN_TIME)))
        return false;
    int64_t width = MAX(node_facts(scan)->width, 1);
    int64_t scan_ms = scanning_ms(checker, cache->filled_by);
    double scans = 0;
    EACH (index, cache->stages) {
        const struct node *reader = stage_node(checker->analysis, &checker->run->stages.at[*index], NODE_CACHE_SCAN);
        scans += reader ? MIN(ratio(node_facts(reader)->width, width), 1) : 0;
    }
    int64_t filling_ms =
        MIN(run_ms_of(cache->filled_by), scan_ms + cost_ms(node_rows(checker->run, scan), 2 * CACHED_CELL_NS * width));
    int64_t spared_ms = scale(filling_ms, 0.9) - scale(scan_ms, scans);
    if (spared_ms < filling_ms / 3)
        return false;
    struct draft *draft = draft_cache(checker, cache, "slower than its files");
    draft->it.summary = SAY(
        "Caching all %s columns of %s took longer than its %s uses would take to read what they need from the files.",
        NUMBER(width), cache->name, NUMBER(cache->reuses + 1));
    draft_evidence(draft, "Time to fill", "%s of task time, of which %s was spent reading the files",
                   MS(run_ms_of(cache->filled_by)), MS(scan_ms));
    draft_spare(draft, cache->filled_by, spared_ms);
    draft_basis(draft, FROM_THE_LOG,
                "The estimate replays the run without filling the cache, and with each use scanning its own columns.");
    draft_fix(draft, "remove", FIX_OPERATOR, "Remove the cache, or filter and select before it",
              "Remove the cache, or filter and select before it. A columnar file is about as quick to read as a cache, "
              "and Spark reads only the columns and rows that each query needs from it.");
    return true;
}

void check_cache_unused(struct checker *checker)
{
    int64_t last_spill_ms = NONE;
    EACH_STAGE (stage, checker->analysis)
        if (stage_sum(stage, TASK_DISK_SPILL_BYTES) > 0)
            last_spill_ms = MAX(last_spill_ms, stage->submit_ms);
    EACH (cache, checker->caches) {
        if (!cache->filled_by || rdd_is(checker->run, cache->rdd, RDD_OF_LIBRARY) ||
            stage_is_of_library(checker->run, cache->filled_by))
            continue;
        bool over = known(cache->rdd->unpersist_ms) || (checker->run->info.has_end && !run_failed(checker->run));
        if (!cache->reuses && over) {
            struct draft *draft = draft_cache(checker, cache, "never reused");
            draft->most = SEVERITY_WARNING;
            draft->it.summary = SAY("%s was cached and never used again.", cache->name);
            price_filling(draft, cache);
            draft_fix(draft, "remove", FIX_OPERATOR, "Remove the cache",
                      "Remove the call to cache or persist. A cache stores every column, and stops filters from being "
                      "pushed down to the source.");
        } else if (cache->evictions > 0) {
            struct draft *draft = draft_cache(checker, cache, "evicted");
            draft->most = SEVERITY_WARNING;
            EACH (index, cache->stages)
                draft->it.cost_ms += checker->run->stages.at + *index != cache->filled_by
                                         ? checker->analysis->stages[*index].wall_ms
                                         : 0;
            EACH (index, cache->stages)
                if (checker->run->stages.at + *index != cache->filled_by)
                    draft_spare_share(draft, &checker->run->stages.at[*index], 0.3);
            draft_basis(draft, IF_IT_APPLIES,
                        "The estimate replays the run with a third less work in the stages that read the cache.");
            draft->it.summary = SAY("Blocks of the cache of %s were evicted from memory %s times.", cache->name,
                                    NUMBER(cache->evictions));
            draft_fix(draft, "less", FIX_OPERATOR, "Cache fewer columns, or fewer datasets",
                      "Select only the columns you need before caching, and release other caches first.");
            fix_memory(draft);
        } else if (!over || !check_plain_copy(checker, cache)) {
            check_held(checker, cache, last_spill_ms);
        }
    }
    if (checker->caches.n && !checker->run->block_updates.n)
        add_blind_spot(checker, "The log has no cache sizes or evictions.",
                       "spark.eventLog.logBlockUpdates.enabled=true");
}
