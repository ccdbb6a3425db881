/* Time and cost on other numbers of task slots. */
#include "analysis/replay.h"
#include "pages/sections.h"

struct curve {
    struct whatif_curve points;
    int64_t longest_ms, most_core_ms;
};

static struct mini_chart chart_time(const struct cell_ref *ref)
{
    const struct curve *curve = ref->data;
    return (struct mini_chart){MINI_BAR, ROLE_BAR, UNIT_MS, curve->points.at[ref->row].predicted_ms, curve->longest_ms};
}

static struct mini_chart chart_cost(const struct cell_ref *ref)
{
    const struct curve *curve = ref->data;
    return (struct mini_chart){MINI_BAR, ROLE_BAR, UNIT_MS, curve->points.at[ref->row].core_ms, curve->most_core_ms};
}

static const char *mark_of(const struct whatif_curve *points, size_t index)
{
    if (index == points->knee && index + 1 < points->n)
        return "enough";
    return index == points->best_value ? "best value" : "";
}

struct table *whatif_table(const struct analysis *analysis, struct arena *arena)
{
    static const struct column columns[] = {
        {"cores", "Slots", UNIT_COUNT, "Tasks that can run at once"},
        {"predicted_ms", "Time", UNIT_MS, "The replayed duration"},
        {NULL, "", UNIT_TEXT, "The same as a bar", .chart = chart_time, .width = 6, .grow = true},
        {"core_ms", "Core time", UNIT_MS, "Slots times duration: what you pay for"},
        {NULL, "", UNIT_TEXT, "The same as a bar", .chart = chart_cost, .width = 6, .grow = true},
        {"note", "", UNIT_TEXT,
         "Enough is the fewest slots within a tenth of the best time. Best value, which sizing proposes, is the same "
         "within a fifth more core time than the run's"},
    };
    struct table *table = TABLE_OF(arena, columns);
    struct curve *curve = arena_alloc(arena, 1, sizeof *curve);
    curve->points = replay_curve(analysis);
    table->data = curve;
    table->empty = "No task ran, so there is nothing to replay.";
    for (size_t i = 0; i < curve->points.n; i++) {
        const struct whatif *point = &curve->points.at[i];
        bool own = point->slots == analysis->account.most_slots;
        const char *mark = mark_of(&curve->points, i);
        curve->longest_ms = MAX(curve->longest_ms, point->predicted_ms);
        curve->most_core_ms = MAX(curve->most_core_ms, point->core_ms);
        table_add_row(table, NOWHERE, CELL(point->slots), CELL(point->predicted_ms), TEXT_CELL(""),
                      CELL(point->core_ms), TEXT_CELL(""),
                      TEXT_CELL(arena_printf(arena, "%s%s%s", own ? "as run" : "", own && *mark ? ", " : "", mark),
                                .role = ROLE_STRONG));
    }
    return table;
}

static void add_replay_error(struct doc *doc, const struct analysis *analysis)
{
    int64_t real_ms = analysis->account.duration_ms;
    int64_t replayed_ms = replay_as_run_ms(analysis);
    doc_text(doc, ROLE_TEXT, "Replayed as it ran, the run takes %s against the real %s: an error of %+.1f%%.",
             MS(replayed_ms), MS(real_ms), 100 * ratio(replayed_ms - real_ms, real_ms));
}

static void add_replay_assumptions(struct doc *doc)
{
    doc_heading(doc, "It assumes");
    for (size_t i = 0; i < replay_assumption_count; i++)
        doc_bullet(doc, ROLE_DIM, "%s", replay_assumptions[i]);
}

static void build(struct page *page)
{
    const struct analysis *analysis = page->context->analysis;
    if (page->target.whatif.slots) {
        struct whatif asked = replay_with_slots(analysis, page->target.whatif.slots);
        doc_text(page->doc, ROLE_STRONG, "On %s slot%s: about %s, and %s of core time.", NUMBER(asked.slots),
                 plural(asked.slots), MS(asked.predicted_ms), MS(asked.core_ms));
    }
    add_replay_error(page->doc, analysis);
    add_replay_assumptions(page->doc);
    doc_gap(page->doc);
    page->table = whatif_table(analysis, &page->arena);
    page->has_no_preview = true;
}

static void ask_slots(struct request *request)
{
    int64_t slots = 0;
    if (!request->answer)
        reply_ask(request, NULL, "Task slots: ");
    else if (parse_integer(request->answer, &slots) && slots >= 1 && slots <= MOST_REPLAY_SLOTS)
        reply_rebuild(request)->whatif.slots = slots;
    else
        reply_fail(request, "give a whole number from 1 to %s", NUMBER(MOST_REPLAY_SLOTS));
}

static const struct page_key keys[] = {{"n", "other number", "Replay on a number of slots that you give", ask_slots}};

const struct page_kind whatif_page = {"whatif", "What if", "time#replay", PLACE_OVERVIEW, true, build, PAGE_KEYS(keys)};
