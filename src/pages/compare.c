/* Two runs side by side, one pair of their work, and one pair of stages. */
#include "pages/comparison.h"
#include "pages/preview.h"
#include "stats/order.h"
#include "workspace/comparing.h"

enum { ROOMY = 34 };

static struct comparison *open_comparison(struct page *page, int64_t run_b)
{
    struct error err = {0};
    struct context *b = page_open_other(page, run_b, &err);
    page->data = b ? workspace_compare((struct compared_side){page->context}, (struct compared_side){b}, &err) : NULL;
    if (!page->data)
        doc_text(page->doc, ROLE_CRITICAL, "%s", err.text);
    return page->data;
}

static struct target in_side(const struct comparison *comparison, int side, struct target target)
{
    target.run = comparison->analysis[side]->run->info.id;
    return target;
}

static struct cell status_cell(const struct comparison *comparison, int side, const struct rule *rule)
{
    EACH (finding, comparison->diagnosis[!side]->findings)
        if (finding->rule == rule)
            return TEXT_CELL("remaining");
    return side == A ? TEXT_CELL("fixed", .role = ROLE_GOOD) : TEXT_CELL("new", .role = ROLE_WARNING);
}

static struct table *both_findings_table(const struct comparison *comparison, struct arena *arena)
{
    static const struct column columns[] = {
        {"status", "Status", UNIT_TEXT, "fixed if only A has it, new if only B has, or remaining"},
        {"rule", "Finding", UNIT_TEXT, "Enter opens it in its run"},
        {"side", "Run", UNIT_TEXT, "Whose evidence this is"},
        {"severity", "Severity", UNIT_TEXT, "critical, warning or info"},
        {"figure", "Evidence", UNIT_TEXT, "The figure that gives it away", .grow = true},
    };
    struct table *table = TABLE_OF(arena, columns);
    table->empty = "Neither run has a finding.";
    EACH_RULE (rule)
        for (int side = A; side < BOTH; side++)
            EACH (finding, comparison->diagnosis[side]->findings)
                if (finding->rule == rule)
                    table_add_row(
                        table, in_side(comparison, side, finding_target(comparison->diagnosis[side], finding)),
                        status_cell(comparison, side, rule), TEXT_CELL(rule->name),
                        TEXT_CELL(side == A ? "A" : "B", .role = side == A ? ROLE_SIDE_A : ROLE_SIDE_B),
                        TEXT_CELL(severity_names[finding->severity], .role = severity_role(finding->severity)),
                        TEXT_CELL(finding->figure));
    return table;
}

static struct table *pane_table(enum compare_pane pane, const struct comparison *comparison, struct arena *arena)
{
    static struct table *(*const tables[PANE_COUNT])(const struct comparison *,
                                                     struct arena *) = {[PANE_DIFFERENCE] = difference_table,
                                                                        [PANE_CHANGES] = changes_table,
                                                                        [PANE_TOTALS] = totals_table,
                                                                        [PANE_FINDINGS] = both_findings_table};
    return tables[pane](comparison, arena);
}

static void build(struct page *page)
{
    static const char *const names[PANE_COUNT] = {"Difference", "Changes", "Totals and timelines", "Findings"};
    const struct comparison *comparison = open_comparison(page, page->target.compare.run_b);
    if (!comparison)
        return;
    enum compare_pane shown = page->target.compare.pane;
    bool roomy = page_room(page) >= ROOMY;
    struct line *strip = doc_line(page->doc);
    for (enum compare_pane pane = 0; pane < PANE_COUNT; pane++) {
        line_printf(strip, pane == shown ? ROLE_CURRENT_TAB : ROLE_DIM, pane == shown ? "[%s] " : " %s  ", names[pane]);
        line_mark(strip, strip->n - 1,
                  (struct spot){.target = TARGET(PLACE_COMPARE, .compare = {page->target.compare.run_b, pane})});
    }
    if (shown == PANE_DIFFERENCE || roomy)
        add_comparison_summary(page->doc, comparison, !roomy);
    doc_gap(page->doc);
    if (shown == PANE_TOTALS || (shown == PANE_DIFFERENCE && roomy))
        add_comparison_timelines(page->doc, comparison, roomy ? 4 : 3);
    doc_gap(page->doc);
    page->table = pane_table(shown, comparison, &page->arena);
    if (shown == PANE_DIFFERENCE || shown == PANE_CHANGES)
        page->preview_height = roomy ? 10 : 4;
    page->has_no_preview = shown == PANE_TOTALS;
}

static const struct pair *pair_at(const struct comparison *comparison, size_t index)
{
    return comparison && index < comparison->pairs.n ? &comparison->pairs.at[index] : NULL;
}

static const struct pair *pair_of(const struct comparison *comparison, struct target target)
{
    bool named = target.place == PLACE_PAIR || target.place == PLACE_STAGE_PAIR;
    return named ? pair_at(comparison, target.pair.index) : NULL;
}

static void preview(const struct preview *preview)
{
    const struct page *page = preview->page;
    struct doc *doc = preview->doc;
    size_t row = preview->row;
    const struct comparison *comparison = page->data;
    const struct pair *pair = pair_of(comparison, preview->selected);
    if (page->target.compare.pane == PANE_CHANGES && row < comparison->changes.n) {
        const struct change *change = &comparison->changes.at[row];
        doc_text(doc, ROLE_STRONG, "%s", change->key);
        doc_field(doc, "A", ROLE_SIDE_A, "%.2000s", or_else(change->value[A], "-"));
        doc_field(doc, "B", ROLE_SIDE_B, "%.2000s", or_else(change->value[B], "-"));
    } else if (pair && !is_spacious(preview)) {
        doc_field(doc, "Why", ROLE_TEXT, "%s", or_else(pair->why, "no difference to speak of"));
        if (preview->room > 4)
            doc_table(doc, stage_pairs_table(comparison, pair, doc->arena), 6);
    }
}

static void turn_pane(struct request *request, unsigned step)
{
    const struct target *here = &request->page->target;
    reply_go(request, EFFECT_REPLACE,
             TARGET(PLACE_COMPARE, .compare = {here->compare.run_b, (here->compare.pane + step) % PANE_COUNT}));
}

static void next_pane(struct request *request)
{
    turn_pane(request, 1);
}

static void previous_pane(struct request *request)
{
    turn_pane(request, PANE_COUNT - 1);
}

static void swap(struct request *request)
{
    const struct page *page = request->page;
    reply_go(request, EFFECT_REPLACE,
             TARGET(PLACE_COMPARE, .run = page->target.compare.run_b,
                    .compare = {context_run_id(page->context), page->target.compare.pane}));
}

static void compare_again(struct request *request, bool ok)
{
    if (reply_unless(request, ok))
        reply_rebuild(request)->compare.pinning = false;
}

static void save_pin(struct request *request, const struct work *a, const struct work *b, bool joined)
{
    compare_again(request, context_pin(request->page->context, request->page->target.compare.run_b,
                                       (struct pin){a->id, b->id, joined}, &request->message));
}

/* The first press notes a row in the target, and the second names its partner. */
static void pin(struct request *request)
{
    const struct comparison *comparison = request->page->data;
    const struct pair *pair = pair_of(comparison, request->selected);
    const struct target *here = &request->page->target;
    const struct pair *first = here->compare.pinning ? pair_at(comparison, here->compare.pair) : NULL;
    if (!pair) {
        reply_say(request, "Only queries and jobs can be paired.");
    } else if (!first) {
        struct target *target = reply_rebuild(request);
        target->compare.pinning = true;
        target->compare.pair = request->selected.pair.index;
        reply_say(request, "Now press p on the row with its partner in the other run.");
    } else if (first->side[A] && pair->side[B]) {
        save_pin(request, first->side[A], pair->side[B], true);
    } else if (first->side[B] && pair->side[A]) {
        save_pin(request, pair->side[A], first->side[B], true);
    } else {
        reply_rebuild(request)->compare.pinning = false;
        reply_fail(request, "those two are in the same run");
    }
}

static void break_pair(struct request *request)
{
    const struct pair *pair = pair_of(request->page->data, request->selected);
    if (pair && pair->side[A] && pair->side[B])
        save_pin(request, pair->side[A], pair->side[B], false);
    else
        reply_say(request, "This row is not a pair.");
}

static void unpin(struct request *request)
{
    if (request->answer)
        compare_again(
            request, context_unpin_all(request->page->context, request->page->target.compare.run_b, &request->message));
    else
        reply_confirm(request, "Undo every pin and break between these runs?");
}

static bool shows_account(const struct page *page)
{
    return page->data && page->target.compare.pane == PANE_DIFFERENCE;
}

static const struct page_key keys[] = {
    {"Right|l", "next pane", "The next pane", next_pane},
    {"Left|h", NULL, "The previous pane", previous_pane},
    {"x", "swap", "Swap A and B", swap},
    {"p", "pair up", "Pair A's work on this row with B's on the next row that you press it on", pin, shows_account},
    {"b", "unpair", "Say that these two are not the same work", break_pair, shows_account},
    {"u", NULL, "Undo all pins and breaks", unpin, shows_account},
};

const struct page_kind compare_page = {"difference", "Compare", "compare",       PLACE_NONE,
                                       true,         build,     PAGE_KEYS(keys), .preview = preview};

static void build_pair(struct page *page)
{
    const struct comparison *comparison = open_comparison(page, page->target.pair.run_b);
    const struct pair *pair = pair_of(comparison, page->target);
    if (!pair)
        return;

    page->title = pair->side[!pair->side[A]]->name;
    for (int side = A; side < BOTH; side++) {
        const struct work *work = pair->side[side];
        const struct query *query = last_query(comparison, pair, side);
        doc_field(page->doc, side == A ? "A" : "B", side == A ? ROLE_SIDE_A : ROLE_SIDE_B, "%s",
                  work ? MS(work->ms) : "not in this run");
        if (work)
            doc_more(page->doc, ROLE_TEXT, "  %s; ran %s time%s, read %s rows", work->name, NUMBER(work->count),
                     plural(work->count), NUMBER(work->totals.sum[TASK_INPUT_RECORDS]));
        if (query)
            doc_link(page->doc, in_side(comparison, side, plan_target(query->id)));
    }
    doc_field(page->doc, "Why", ROLE_TEXT, "%s", or_else(pair->why, "no difference to speak of"));
    doc_gap(page->doc);
    doc_table(page->doc, stage_pairs_table(comparison, pair, &page->arena), 0);
    page->start = TARGET(PLACE_STAGE_PAIR, .pair = {page->target.pair.run_b, page->target.pair.index});
    doc_gap(page->doc);
    add_pair_plans(page->doc, comparison, pair);
}

const struct page_kind pair_page = {"pair", "Pair", "compare", PLACE_NONE, true, build_pair, .is_previewed = true};

static void add_distributions(struct page *page, int_vec durations[BOTH])
{
    static const struct column columns[] = {
        {NULL, "Task time"},       {NULL, "tasks", UNIT_COUNT}, {NULL, "min", UNIT_MS}, {NULL, "p25", UNIT_MS},
        {NULL, "median", UNIT_MS}, {NULL, "p75", UNIT_MS},      {NULL, "p95", UNIT_MS}, {NULL, "max", UNIT_MS},
    };
    struct table *table = TABLE_OF(&page->arena, columns);
    int_vec all = {0};
    for (int side = A; side < BOTH; side++) {
        struct quantiles q = quantiles_of(&durations[side]);
        table_add_row(table, NOWHERE, TEXT_CELL(side == A ? "A" : "B", .role = side == A ? ROLE_SIDE_A : ROLE_SIDE_B),
                      CELL((int64_t)durations[side].n), CELL(q.at[Q_MIN]), CELL(q.at[Q_25]), CELL(q.at[Q_MEDIAN]),
                      CELL(q.at[Q_75]), CELL(q.at[Q_95]), CELL(q.at[Q_MAX]));
        EACH (ms, durations[side])
            vec_push(&all, *ms);
    }
    doc_table(page->doc, table, 0);
    doc_gap(page->doc);
    sort_values(all.at, NULL, all.n);
    struct histogram shared =
        histogram_of(&all, UNIT_MS, (size_t)CLAMP(page_room(page) - doc_height(page->doc) - 1, 4, 24));
    vec_free(&all);
    int64_t top = 0;
    EACH (bin, shared)
        top = MAX(top, bin->count);
    struct doc *halves[BOTH];
    doc_columns(page->doc, (page->width - COLUMN_GAP) / 2, &halves[A], &halves[B]);
    for (int side = A; side < BOTH; side++) {
        struct histogram own = shared;
        size_t at = 0;
        EACH (bin, own)
            for (bin->count = 0; at < durations[side].n && durations[side].at[at] < bin->to; at++)
                bin->count++;
        doc_text(halves[side], ROLE_HEADING, "%c, on the same scale", "AB"[side]);
        struct chart bars = histogram_chart(&own, UNIT_MS, side == A ? ROLE_SIDE_A : ROLE_SIDE_B, &page->arena);
        bars.histogram.top = top;
        doc_chart(halves[side], bars);
    }
}

static void build_stage_pair(struct page *page)
{
    const struct comparison *comparison = open_comparison(page, page->target.pair.run_b);
    const struct pair *pair = pair_of(comparison, page->target);
    if (!pair || page->target.pair.stage_pair >= pair->stage_pairs.n)
        return;
    int_vec durations[BOTH] = {0};
    for (int side = A; side < BOTH; side++) {
        const struct stage_group *group = &pair->stage_pairs.at[page->target.pair.stage_pair].side[side];
        const struct analysis *analysis = comparison->analysis[side];
        const struct stage *costliest = NULL;
        EACH (index, group->stages)
            if (!costliest || analysis->stages[*index].wall_ms > facts_of(analysis, costliest)->wall_ms)
                costliest = &analysis->run->stages.at[*index];
        doc_field(page->doc, side == A ? "A" : "B", side == A ? ROLE_SIDE_A : ROLE_SIDE_B, "%s",
                  or_else(group->name, "not in this run"));
        doc_limit(page->doc, 2);
        if (costliest) {
            doc_link(page->doc, in_side(comparison, side, stage_target(costliest)));
            doc_field(page->doc, "", ROLE_DIM, "%s in %s stage%s; shuffle read %s, written %s; spilled %s; GC %s",
                      MS(group->ms), NUMBER(group->stages.n), plural((int64_t)group->stages.n),
                      BYTES(group->totals.sum[TASK_SHUFFLE_READ_BYTES]),
                      BYTES(group->totals.sum[TASK_SHUFFLE_WRITE_BYTES]),
                      BYTES(group->totals.sum[TASK_DISK_SPILL_BYTES]), MS(group->totals.sum[TASK_GC_MS]));
        }
        if (keep_going(analysis->cancel, SUMMING_UP, 0, (size_t)group->totals.succeeded))
            durations[side] = task_durations(analysis, group->stages);
    }
    doc_gap(page->doc);
    add_distributions(page, durations);
    vec_free(&durations[A]);
    vec_free(&durations[B]);
}

const struct page_kind stage_pair_page = {"stage-pair", "Stages", "compare", PLACE_NONE, true, build_stage_pair};
