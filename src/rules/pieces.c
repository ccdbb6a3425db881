/* The largest pieces of the wall clock, each with plainly what work it was. */
#include "base/glyph.h"
#include "rules/checker.h"

#include "stats/order.h"

enum { MOST_PIECES = 12, MOST_NAME_CELLS = 40, MANY_ROWS = 100000, SLOW_US = 20 };
#define COVERED 0.8
#define PHRASE(...) arena_printf(arena, __VA_ARGS__)

struct gathering {
    struct time_piece piece;
    int64_t stages;
};

static const char *brief(struct arena *arena, const char *text)
{
    return text_shorten(arena, slice_of(text), MOST_NAME_CELLS);
}

/* What the user's own functions or a costly built-in did there, or NULL. */
static const char *costly_work(struct arena *arena, const struct analysis *analysis, const struct stage *stage,
                               const char *rows)
{
    const struct stage_facts *facts = facts_of(analysis, stage);
    const struct node *python = stage_node(analysis, stage, NODE_PYTHON);
    if (python)
        return PHRASE("sending %s through Python (%s)", rows,
                      brief(arena, or_else(node_facts(python)->work, node_operator(python))));
    EACH (index, facts->nodes) {
        const struct node *node = &analysis->run->nodes.at[*index];
        if (node_facts(node)->costly.function)
            return PHRASE("computing %s for %s", brief(arena, node_facts(node)->costly.function), rows);
    }
    if (!facts->nodes.n || stage_rdd(analysis, stage, RDD_PYTHON))
        return PHRASE("running %s (%s)", facts->outside_jvm ? "Python code" : "RDD functions",
                      brief(arena, stage_name(analysis, stage)));
    return NULL;
}

static const char *plain_work(struct arena *arena, const struct analysis *analysis, const struct stage *stage,
                              const struct totals *totals, const char *rows)
{
    static const struct {
        enum node_kind kind;
        const char *verb, *by;
    } verbs[] = {{NODE_JOIN, "joining", "on"},
                 {NODE_WINDOW, "computing a window over", "by"},
                 {NODE_GENERATE, "exploding", ""},
                 {NODE_AGGREGATE, "aggregating", "by"},
                 {NODE_SORT, "sorting", "by"}};
    const struct table_facts *source = node_table(stage_node(analysis, stage, NODE_SCAN));
    if (source->format && source->format->by_rows)
        return PHRASE("parsing %s of %s", BYTES(totals->sum[TASK_INPUT_BYTES]), source->format->name);
    EACH_OF (verb, verbs) {
        const struct node *node = stage_node(analysis, stage, verb->kind);
        const char *keys = node ? node_facts(node)->keys.text : NULL;
        if (node)
            return PHRASE("%s %s%s", verb->verb, rows, keys ? PHRASE(" %s %s", verb->by, brief(arena, keys)) : "");
    }
    if (totals->sum[TASK_OUTPUT_BYTES] > 0)
        return PHRASE("writing %s", BYTES(totals->sum[TASK_OUTPUT_BYTES]));
    return PHRASE("%s %s%s", totals->sum[TASK_SHUFFLE_WRITE_BYTES] > 0 ? "shuffling" : "reading", rows,
                  source->name ? PHRASE(" of %s", brief(arena, source->name)) : "");
}

static int64_t rows_read(const struct totals *totals)
{
    return add_known(totals->sum[TASK_INPUT_RECORDS], totals->sum[TASK_SHUFFLE_READ_RECORDS]);
}

/* `totals` may be of its repeats too. */
static const char *work_of(struct arena *arena, const struct analysis *analysis, const struct stage *stage,
                           const struct totals *totals, bool *is_plain)
{
    const char *rows = rows_read(totals) > 0 ? PHRASE("%s rows", ROUGH_NUMBER(rows_read(totals))) : "rows";
    const char *costly = stage_opens_files(analysis, stage) ? "listing files and reading their schema"
                                                            : costly_work(arena, analysis, stage, rows);
    *is_plain = !costly;
    return costly ? costly : plain_work(arena, analysis, stage, totals, rows);
}

const char *stage_doing(struct arena *arena, const struct analysis *analysis, const struct stage *stage)
{
    bool is_plain = false;
    struct totals totals = stage_totals(stage);
    return work_of(arena, analysis, stage, &totals, &is_plain);
}

/* Of a stage and those like it. */
struct alike {
    struct totals totals; /* only of the metrics that a piece's words use */
    struct load load;     /* a mean, by the time that each stage took */
};

static void add_alike(struct alike *all, const struct analysis *analysis, const struct stage *stage, int64_t all_ms)
{
    static const enum task_field told[] = {TASK_RUN_MS,       TASK_INPUT_BYTES,          TASK_INPUT_RECORDS,
                                           TASK_OUTPUT_BYTES, TASK_SHUFFLE_READ_RECORDS, TASK_SHUFFLE_WRITE_BYTES};
    const struct stage_facts *facts = facts_of(analysis, stage);
    EACH_OF (metric, told)
        all->totals.sum[*metric] = add_known(all->totals.sum[*metric], stage_sum(stage, *metric));
    double share = ratio(facts->wall_ms, all_ms);
    all->load.slots += share * (double)facts->slots;
    all->load.busy += share * ((double)facts->slots - account_idle_slots(&analysis->account, facts->span));
}

static struct alike add_up_alike(const struct analysis *analysis, const struct gathering *it)
{
    struct alike all = {totals_blank()};
    uint64_t likeness = stage_likeness(analysis, it->piece.stage);
    if (it->stages == 1) {
        add_alike(&all, analysis, it->piece.stage, it->piece.ms);
        return all;
    }
    EACH_STAGE (stage, analysis)
        if (stage_wall_ms(analysis, stage) && stage_likeness(analysis, stage) == likeness)
            add_alike(&all, analysis, stage, it->piece.ms);
    return all;
}

static void explain_stages(struct arena *arena, const struct analysis *analysis, struct gathering *it)
{
    const struct stage *stage = it->piece.stage;
    struct alike all = add_up_alike(analysis, it);
    int64_t count = rows_read(&all.totals);
    bool is_plain = false;
    const char *work = work_of(arena, analysis, stage, &all.totals, &is_plain);
    bool full = all.load.busy >= 0.75 * all.load.slots;
    enum bottleneck held_by = stage_bottleneck(analysis, stage, NULL);
    bool waits = held_by == BOTTLENECK_IO || held_by == BOTTLENECK_WAITING;
    const char *use = full ? "with all slots busy"
                           : PHRASE("on %.0f of %s slots", MAX(all.load.busy, 1), NUMBER(scale(1, all.load.slots)));
    int64_t row_us = count >= MANY_ROWS && !stage_reads_cache(analysis, stage)
                         ? or_zero(all.totals.sum[TASK_RUN_MS]) * 1000 / count
                         : 0;
    it->piece.what = PHRASE(it->stages > 1 ? "%s%s in %s, %s" : "%s%s in %s %s", work,
                            row_us >= SLOW_US ? PHRASE(", at %s microseconds a row,", NUMBER(row_us)) : "",
                            it->stages > 1 ? PHRASE("%s stages like stage %s", NUMBER(it->stages), ID(stage->id))
                                           : PHRASE("stage %s", ID(stage->id)),
                            waits ? "while tasks mostly waited" : use);
    /* A stage of a second or less is as much Spark's own time as the job's. */
    it->piece.needed = (full && !waits && is_plain && row_us < SLOW_US) || it->piece.ms <= SECOND_MS;
}

typedef VEC(struct gathering) gathering_vec;

static void gather_stages(const struct analysis *analysis, gathering_vec *all)
{
    struct map at = {0};
    EACH_STAGE (stage, analysis) {
        if (!facts_of(analysis, stage)->wall_ms)
            continue;
        size_t index = map_get(&at, stage_likeness(analysis, stage));
        if (index >= all->n) {
            map_put(&at, stage_likeness(analysis, stage), index = all->n);
            vec_push(all, (struct gathering){{.stage = stage}});
        }
        struct gathering *it = &all->at[index];
        it->stages++;
        it->piece.ms += stage_wall_ms(analysis, stage);

        if (stage_wall_ms(analysis, stage) > stage_wall_ms(analysis, it->piece.stage))
            it->piece.stage = stage;
    }
    map_free(&at);
}

static void add_piece(gathering_vec *all, int64_t ms, const char *what, bool needed, const struct finding *finding)
{
    if (ms > 0)
        vec_push(all, (struct gathering){{ms, what, NULL, finding, needed}});
}

static const struct finding *first_of(const struct diagnosis *diagnosis, uint64_t wanted, const struct stage *stage)
{
    EACH (finding, diagnosis->findings)
        if (finding->severity > SEVERITY_INFO && RULE_BIT(finding->rule->id) & wanted &&
            (!stage || ids_have(finding->stage_ids, stage->id)))
            return known(finding->cause) ? &diagnosis->findings.at[finding->cause] : finding;
    return NULL;
}

const struct finding *finding_on(const struct analysis *analysis, const struct diagnosis *diagnosis,
                                 const struct stage *stage)
{
    /* A gap also names the stages on either side of it, but is about only those that list files. */
    if (stage && !stage_opens_files(analysis, stage))
        return first_of(diagnosis, ~RULE_BIT(RULE_DRIVER_GAP), stage);
    return first_of(diagnosis, stage ? UINT64_MAX : RULE_BIT(RULE_DRIVER_GAP), stage);
}

static void gather_pauses(struct arena *arena, const struct analysis *analysis, const struct diagnosis *diagnosis,
                          gathering_vec *all)
{
    const int64_t *ms = analysis->account.ms;
    struct pauses pauses = pauses_of(analysis);
    int64_t excess_ms[ACTIVITY_COUNT] = {0};
    int64_t usual_ms = 0;
    int64_t actions = 0;
    EACH (pause, pauses) {
        excess_ms[pause->activity] += pause->excess_ms;
        if (pause->before && pause->after && !pause->warm_up_ms) {
            usual_ms += span_length(pause->span) - pause->excess_ms;
            actions++;
        }
    }
    const struct finding *gap = finding_on(analysis, diagnosis, NULL);
    int64_t rest_ms = ms[TIME_START_UP] + ms[TIME_DRIVER] + ms[TIME_SHUTDOWN] - usual_ms;
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        add_piece(all, excess_ms[activity], activity_names[activity], false, gap);
        rest_ms -= excess_ms[activity];
    }
    /* A shell's or a stream's idle time is no part of its work. */
    if (analysis->kind == KIND_BATCH) {
        add_piece(all, rest_ms, "starting Spark, warming up and stopping", true, NULL);
        add_piece(all, usual_ms, PHRASE("the driver's usual work between %s jobs", NUMBER(actions + 1)), actions < 50,
                  first_of(diagnosis, RULE_BIT(RULE_SERIAL_ACTIONS), NULL));
    }
    add_piece(all, ms[TIME_NO_EXECUTORS], "waiting for executors", false,
              first_of(diagnosis, RULE_BIT(RULE_EXECUTOR_CHURN), NULL));
    add_piece(all, ms[TIME_SCHEDULING], "scheduling tasks", false, NULL);
}

static int compare_gatherings(const void *a, const void *b)
{
    const struct time_piece *first = &((const struct gathering *)a)->piece;
    const struct time_piece *second = &((const struct gathering *)b)->piece;
    if (first->ms != second->ms)
        return compare_values(second->ms, first->ms);
    return compare_values(first->stage ? first->stage->id : -1, second->stage ? second->stage->id : -1);
}

struct time_pieces explain_time(const struct analysis *analysis, const struct diagnosis *diagnosis, struct arena *arena)
{
    gathering_vec all = {0};
    gather_stages(analysis, &all);
    gather_pauses(arena, analysis, diagnosis, &all);
    vec_sort_first(&all, MOST_PIECES, compare_gatherings);
    struct time_pieces pieces = {arena_alloc(arena, MOST_PIECES, sizeof *pieces.at)};
    int64_t covered_ms = 0;
    for (size_t i = 0; i < MIN(all.n, MOST_PIECES) && ratio(covered_ms, analysis_basis_ms(analysis)) < COVERED; i++) {
        struct gathering *it = &all.at[i];
        if (it->piece.stage) {
            explain_stages(arena, analysis, it);
            it->piece.finding = finding_on(analysis, diagnosis, it->piece.stage);
        }
        covered_ms += it->piece.ms;
        pieces.at[pieces.n++] = it->piece;
    }
    vec_free(&all);
    return pieces;
}
