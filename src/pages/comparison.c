#include "pages/comparison.h"

#include "analysis/usage.h"
#include "pages/axis.h"
#include "stats/order.h"

#include <math.h>

static enum role delta_role(int64_t delta)
{
    if (!delta)
        return ROLE_TEXT;
    return delta > 0 ? ROLE_WARNING : ROLE_GOOD;
}

static const char *signed_share(struct arena *arena, double share)
{
    return fabs(share) < 0.005 ? "0%" : arena_printf(arena, "%+.0f%%", 100 * share);
}

static void add_verdict(struct doc *doc, const struct comparison *comparison, bool brief)
{
    for (int side = A; side < BOTH; side++) {
        const struct analysis *analysis = comparison->analysis[side];
        const struct run_info *info = &analysis->run->info;
        doc_field(doc, side == A ? "A" : "B", side == A ? ROLE_SIDE_A : ROLE_SIDE_B, "%s",
                  MS(analysis->account.duration_ms));
        const char *name = or_else(info->label, or_else(info->name, "unnamed"));
        doc_more(doc, ROLE_TEXT, "  %s", brief ? text_shorten(doc->arena, slice_of(name), doc->width / 3) : name);
        if (!brief && info->app_id)
            doc_more(doc, ROLE_DIM, "  %s", info->app_id);
        doc_more(doc, ROLE_DIM, "  %s", format_value(UNIT_DATE, info->start_ms).text);
        if (comparison->matched[side] < 0.995)
            doc_more(doc, ROLE_DIM, "  %s of its time went to work that %c also did", SHARE(comparison->matched[side]),
                     "BA"[side]);
        if (comparison->durations[side].n > 1)
            doc_more(doc, ROLE_DIM, "  median of %s", NUMBER(comparison->durations[side].n));
        if (analysis->scope.kind != SCOPE_RUN)
            doc_more(doc, ROLE_STRONG, "  only %s", scope_label(&analysis->scope, doc->arena));
    }
    static const enum role verdict_roles[] = {
        [INCONCLUSIVE] = ROLE_STRONG, [SAME] = ROLE_STRONG, [FASTER] = ROLE_GOOD, [SLOWER] = ROLE_WARNING};
    int64_t delta_ms = comparison->stream[A] ? comparison->stream[B]->median_ms - comparison->stream[A]->median_ms
                                             : comparison->delta_ms;
    doc_field(doc, "Verdict", verdict_roles[comparison->verdict], "%s%s, %s%s (%s).",
              comparison->verdict >= FASTER ? "B is " : "", verdict_names[comparison->verdict], CHANGE(delta_ms),
              comparison->stream[A] ? " a batch" : "", signed_share(doc->arena, comparison->change));
    doc_more(doc, ROLE_DIM, " %s", comparison->reason);
    doc_limit(doc, brief ? 3 : 0);
    int64_t a = price_of(&comparison->prices, measure_holding(comparison->analysis[A]));
    int64_t b = price_of(&comparison->prices, measure_holding(comparison->analysis[B]));
    if (known(a) && known(b))
        doc_field(doc, "Cost", delta_role(b - a), "%s -> %s a run (%s)%s", format_money(&comparison->prices, a).text,
                  format_money(&comparison->prices, b).text, signed_share(doc->arena, ratio(b - a, a)),
                  comparison->verdict == FASTER && b > a ? ", so B buys its time with money" : "");
}

static void add_rules(struct doc *doc, const char *label, enum role role, const char *const *names, size_t count)
{
    doc_more(doc, ROLE_DIM, "%s ", label);
    for (size_t i = 0; i < count; i++)
        doc_more(doc, role, "%s%s", i ? ", " : "", names[i]);
    doc_more(doc, ROLE_DIM, "%s", count ? ". " : "none. ");
}

static void add_change(struct doc *doc, const char *label, const struct change *change, bool brief)
{
    bool plan = change->kind == CHANGE_PLAN;
    doc_field(doc, label, ROLE_TEXT,
              "%s: ", plan && brief ? text_shorten(doc->arena, slice_of(change->key), doc->width / 4) : change->key);
    if (plan && (!change->value[A] || !change->value[B])) {
        doc_more(doc, ROLE_DIM, "%s ", change->value[A] ? "removed" : "added");
        doc_more(doc, change->value[A] ? ROLE_SIDE_A : ROLE_SIDE_B, "%s", or_else(change->value[A], change->value[B]));
        return;
    }
    doc_more(doc, ROLE_SIDE_A, "%s", or_else(change->value[A], "unset"));
    doc_more(doc, ROLE_DIM, " -> ");
    doc_more(doc, ROLE_SIDE_B, "%s", or_else(change->value[B], "unset"));
}

void add_comparison_summary(struct doc *doc, const struct comparison *comparison, bool brief)
{
    enum { MOST_PLAN_CHANGES = 3 };
    size_t most = brief ? 2 : 8;
    int brief_lines = comparison->changes.n > 1 ? 1 : 2;
    add_verdict(doc, comparison, brief);
    if (!comparison->changes.n)
        doc_field(doc, "Changed", ROLE_TEXT, "No setting, resource, plan or volume.");
    size_t shown = 0;
    size_t plans = 0;
    EACH (change, comparison->changes) {
        /* Many changed plans would crowd out the rows read and written, which come after them. */
        if (shown == most || (change->kind == CHANGE_PLAN && ++plans > MOST_PLAN_CHANGES))
            continue;
        add_change(doc, shown++ ? "" : "Changed", change, brief);
        doc_limit(doc, brief ? brief_lines : 3);
    }
    if (comparison->changes.n > shown)
        doc_field(doc, "", ROLE_DIM, "and %s more", NUMBER(comparison->changes.n - shown));
    doc_field(doc, "Findings", ROLE_TEXT, "%s", "");
    add_rules(doc, "Fixed:", ROLE_GOOD, comparison->fixed.at, comparison->fixed.n);
    add_rules(doc, "New:", ROLE_WARNING, comparison->arisen.at, comparison->arisen.n);
    add_rules(doc, "Remaining:", ROLE_TEXT, comparison->remaining.at, comparison->remaining.n);
    EACH (warning, comparison->warnings) {
        doc_field(doc, "Note", ROLE_WARNING, "%s", *warning);
        doc_limit(doc, brief ? 1 : 0);
    }
}

void add_comparison_timelines(struct doc *doc, const struct comparison *comparison, int height)
{
    enum { MARGIN = 16 };
    int cells = MAX(doc->width - MARGIN, 1);
    struct span spans[BOTH];
    for (int side = A; side < BOTH; side++) {
        const span_vec *windows = &comparison->analysis[side]->account.windows;
        spans[side] = windows->n ? (struct span){windows->at[0].from, vec_last(windows)->to} : (struct span){0};
    }
    int64_t length = MAX(span_length(spans[A]), span_length(spans[B]));
    int64_t top = MAX(comparison->analysis[A]->account.most_slots, comparison->analysis[B]->account.most_slots);
    for (int side = A; side < BOTH; side++) {
        struct area_chart area = busy_slots(comparison->analysis[side], spans[side].from, (struct span){0, length});
        area.top = top;
        area.role = side == A ? ROLE_SIDE_A : ROLE_SIDE_B;
        area.marks_end = true;
        area.end_ms = span_length(spans[side]);
        doc_chart(doc, (struct chart){CHART_AREA, .area = area, .height = height,
                                      .label = side == A ? "A, busy slots" : "B, busy slots", .margin = MARGIN,
                                      .cells = cells});
    }
    doc_chart(doc, (struct chart){CHART_TIME_AXIS, .time_axis = {0, length}, .margin = MARGIN, .cells = cells});
}

static struct target pair_target(const struct comparison *comparison, const struct pair *pair)
{
    return TARGET(PLACE_PAIR, .pair = {comparison->analysis[B]->run->info.id, (size_t)(pair - comparison->pairs.at)});
}

static struct cell side_name(const struct part *part, int side)
{
    if (!part->pair)
        return TEXT_CELL(part->label, .role = ROLE_DIM);
    const struct work *work = part->pair->side[side];
    return TEXT_CELL(work ? work->name : NULL);
}

struct table *difference_table(const struct comparison *comparison, struct arena *arena)
{
    static const struct column columns[] = {
        {"ms", "B - A", UNIT_CHANGE_MS, "These add up to the whole difference exactly"},
        {"label", "Part", UNIT_TEXT, "A query or job, or time outside tasks", .hidden = true},
        {"a", "A", UNIT_TEXT, "The work in run A; - if A lacks it", .grow = true, .width = 14},
        {"a_ms", "Time", UNIT_MS, "Its part of A's wall clock"},
        {"b", "B", UNIT_TEXT, "The work in run B; - if B lacks it", .grow = true, .width = 14},
        {"b_ms", "Time", UNIT_MS, "Its part of B's wall clock"},
        {"why", "Why", UNIT_TEXT, "What accounts for the difference", .grow = true, .wrap = true, .sparse = true,
         .width = 24},
    };
    struct table *table = TABLE_OF(arena, columns);
    table->empty = "Both runs are empty.";
    EACH (part, comparison->account) {
        const struct pair *pair = part->pair;
        int64_t delta_ms = part->ms[B] - part->ms[A];
        table_add_row(table, pair ? pair_target(comparison, pair) : NOWHERE,
                      CELL(delta_ms, .role = delta_role(delta_ms)), TEXT_CELL(part->label), side_name(part, A),
                      CELL(part->ms[A]), side_name(part, B), CELL(part->ms[B]),
                      TEXT_CELL(pair && pair->pinned ? arena_printf(arena, "(pinned) %s", part->why) : part->why));
    }
    return table;
}

struct table *changes_table(const struct comparison *comparison, struct arena *arena)
{
    static const struct column columns[] = {
        {"kind", "Kind", UNIT_TEXT, "version, setting, resource, plan, volume or output"},
        {"key", "What", UNIT_TEXT, "A setting's key, or the work whose plan changed", .grow = true, .wrap = true},
        {"a", "A", UNIT_TEXT, "Its value in A; for a plan, what only A has", .grow = true, .wrap = true, .width = 16},
        {"b", "B", UNIT_TEXT, "Its value in B; for a plan, what only B has", .grow = true, .wrap = true, .width = 16},
    };
    struct table *table = TABLE_OF(arena, columns);
    table->empty = "No setting, resource, plan or volume changed.";
    EACH (change, comparison->changes)
        table_add_row(table, NOWHERE, TEXT_CELL(change_kind_names[change->kind]), TEXT_CELL(change->key),
                      TEXT_CELL(change->value[A], .role = ROLE_SIDE_A),
                      TEXT_CELL(change->value[B], .role = ROLE_SIDE_B));
    return table;
}

static void add_total(struct table *table, const char *key, const char *title, enum unit unit, int64_t a, int64_t b)
{
    const char *change = a > 0 && known(b) ? signed_share(table->arena, ratio(b - a, a)) : "";
    table_add_row(table, NOWHERE, TEXT_CELL(key), TEXT_CELL(title), CELL(a, .unit = unit), CELL(b, .unit = unit),
                  TEXT_CELL(change));
}

struct table *totals_table(const struct comparison *comparison, struct arena *arena)
{
    static const struct column columns[] = {
        {"key", "Key", UNIT_TEXT, "With its unit", .hidden = true},
        {NULL, "Total", UNIT_TEXT, "Over the whole scope"},
        {"a", "A", UNIT_TEXT, "In run A"},
        {"b", "B", UNIT_TEXT, "In run B"},
        {NULL, "Change", UNIT_TEXT, "B against A"},
    };
    static const enum task_field fields[] = {TASK_RUN_MS,           TASK_GC_MS,
                                             TASK_INPUT_RECORDS,    TASK_SHUFFLE_WRITE_BYTES,
                                             TASK_DISK_SPILL_BYTES, TASK_OUTPUT_RECORDS};
    struct table *table = TABLE_OF(arena, columns);
    const struct stream_summary *const *stream = comparison->stream;
    struct totals a = measure_usage(comparison->analysis[A]).totals;
    struct totals b = measure_usage(comparison->analysis[B]).totals;
    if (stream[A]) {
        add_total(table, "median_batch_ms", "Median batch", UNIT_MS, stream[A]->median_ms, stream[B]->median_ms);
        add_total(table, "processed_rows_per_minute", "Rows done a minute", UNIT_COUNT, stream[A]->processing_rate,
                  stream[B]->processing_rate);
        add_total(table, "state_bytes", "State", UNIT_BYTES, stream[A]->state_bytes, stream[B]->state_bytes);
    }
    add_total(table, "duration_ms", "Duration", UNIT_MS, comparison->analysis[A]->account.duration_ms,
              comparison->analysis[B]->account.duration_ms);
    add_total(table, "core_ms", "Core time allocated", UNIT_MS, comparison->analysis[A]->account.core_ms,
              comparison->analysis[B]->account.core_ms);
    struct holding held[BOTH] = {measure_holding(comparison->analysis[A]), measure_holding(comparison->analysis[B])};
    add_total(table, "gib_ms", "Memory time, in GiB", UNIT_MS, holding_gib_ms(held[A]), holding_gib_ms(held[B]));
    if (has_prices(&comparison->prices))
        add_total(table, "cost", "Cost", UNIT_MONEY, price_of(&comparison->prices, held[A]),
                  price_of(&comparison->prices, held[B]));
    add_total(table, "tasks", "Tasks", UNIT_COUNT, a.succeeded, b.succeeded);
    EACH_OF (field, fields)
        add_total(table, task_fields[*field].key,
                  *field == TASK_RUN_MS ? "Run time of tasks" : task_fields[*field].title, task_fields[*field].unit,
                  a.sum[*field], b.sum[*field]);
    return table;
}

int_vec task_durations(const struct analysis *analysis, struct ids stages)
{
    int_vec durations = {0};
    EACH (index, stages) {
        const struct tasks *tasks = &analysis->run->stages.at[*index].tasks;
        for (size_t row = 0; row < tasks->n; row++)
            if (task_succeeded(tasks, row) && known(task_get(tasks, row, TASK_DURATION_MS)))
                vec_push(&durations, task_get(tasks, row, TASK_DURATION_MS));
    }
    sort_values(durations.at, NULL, durations.n);
    return durations;
}

struct table *stage_pairs_table(const struct comparison *comparison, const struct pair *pair, struct arena *arena)
{
    static const struct column columns[] = {
        {"ms", "B - A", UNIT_CHANGE_MS, "The difference in wall-clock share"},
        {"a", "Stages of A", UNIT_TEXT, "Several, joined by +, where a new plan replaced them", .grow = true,
         .wrap = true},
        {"a_ms", "Time", UNIT_MS, "Their share of A's wall clock"},
        {"b", "Stages of B", UNIT_TEXT, "What does the same work in B", .grow = true, .wrap = true},
        {"b_ms", "Time", UNIT_MS, "Their share of B's wall clock"},
    };
    struct table *table = TABLE_OF(arena, columns);
    table->empty = "It ran no stage.";
    EACH (it, pair->stage_pairs) {
        const struct stage_group *a = &it->side[A];
        const struct stage_group *b = &it->side[B];
        struct target target = pair_target(comparison, pair);
        target.place = PLACE_STAGE_PAIR;
        target.pair.stage_pair = (size_t)(it - pair->stage_pairs.at);
        table_add_row(table, target, CELL(b->ms - a->ms, .role = delta_role(b->ms - a->ms)), TEXT_CELL(a->name),
                      CELL(a->name ? a->ms : NONE), TEXT_CELL(b->name), CELL(b->name ? b->ms : NONE));
    }
    return table;
}

const struct query *last_query(const struct comparison *comparison, const struct pair *pair, int side)
{
    const struct work *work = pair->side[side];
    return work && work->queries.n ? &comparison->analysis[side]->run->queries.at[work->queries.at[work->queries.n - 1]]
                                   : NULL;
}

void add_pair_plans(struct doc *doc, const struct comparison *comparison, const struct pair *pair)
{
    const struct run *runs[] = {comparison->analysis[A]->run, comparison->analysis[B]->run};
    struct nodes plans[BOTH] = {{0}};
    for (int side = A; side < BOTH; side++)
        if (last_query(comparison, pair, side))
            plans[side] = query_plan(runs[side], last_query(comparison, pair, side));
    if (plans[A].n || plans[B].n)
        add_plan_diff(doc, (const char *[]){"Plan in A", "Plan in B"}, runs, plans[A], plans[B]);
}
