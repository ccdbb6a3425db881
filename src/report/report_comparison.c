#include "pages/comparison.h"
#include "report/report.h"

enum { MOST_PARTS = 15, MOST_CHANGES = 30, MOST_DETAILED = 3, SUMMARIZED_CHANGES = 8 };

static void put_names(struct json_writer *json, const char *key, const char *const *names, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_put_text(json, NULL, names[i]);
    json_end_array(json);
}

static void write_json(const struct comparison *comparison, const struct context *a, const struct context *b, FILE *out,
                       struct arena *arena)
{
    struct json_writer json = json_begin_document(out);
    json_put_run(&json, "a", a);
    json_put_run(&json, "b", b);
    json_put_integer(&json, "delta_ms", comparison->delta_ms);
    json_put_text(&json, "verdict", verdict_names[comparison->verdict]);
    json_put_text(&json, "reason", comparison->reason);
    for (int side = A; side < BOTH; side++) {
        json_put_integers(&json, side == A ? "a_durations_ms" : "b_durations_ms", comparison->durations[side].at,
                          comparison->durations[side].n);
        json_put_integer(&json, side == A ? "a_matched_percent" : "b_matched_percent",
                         scale(100, comparison->matched[side]));
    }
    put_names(&json, "warnings", comparison->warnings.at, comparison->warnings.n);
    json_put_table(&json, "account", difference_table(comparison, arena));
    json_put_table(&json, "changes", changes_table(comparison, arena));
    json_put_table(&json, "totals", totals_table(comparison, arena));
    json_begin_object(&json, "findings");
    put_names(&json, "fixed", comparison->fixed.at, comparison->fixed.n);
    put_names(&json, "new", comparison->arisen.at, comparison->arisen.n);
    put_names(&json, "remaining", comparison->remaining.at, comparison->remaining.n);
    json_end_object(&json);
    json_begin_array(&json, "queries");
    EACH (pair, comparison->queries) {
        json_begin_row(&json, NULL);
        json_put_integer(&json, "a", pair->id[A]);
        json_put_integer(&json, "b", pair->id[B]);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

static void add_both_plans(struct doc *doc, const struct comparison *comparison, const struct pair *pair,
                           const struct context *const sides[BOTH])
{
    doc_heading(doc, "The plan of %s changed", pair->side[B]->name);
    add_pair_plans(doc, comparison, pair);
    for (int side = A; side < BOTH && last_query(comparison, pair, side); side++) {
        doc_text(doc, ROLE_STRONG, "In run %c", "AB"[side]);
        doc_table(doc, plan_table(sides[side], last_query(comparison, pair, side), NULL, false, doc->width, doc->arena),
                  0);
    }
}

static void add_verdict_line(struct doc *doc, const struct comparison *comparison)
{
    doc_text(doc, ROLE_STRONG, "The run went from %s to %s. The verdict is: %s.",
             MS(comparison->analysis[A]->account.duration_ms), MS(comparison->analysis[B]->account.duration_ms),
             verdict_names[comparison->verdict]);
}

static void write_prose(const struct comparison *comparison, const struct context *const sides[BOTH],
                        const struct output *output, struct arena *arena)
{
    struct doc *doc = doc_new(arena, output_width(output));
    bool is_page = output->format == FORMAT_HTML;
    if (is_page) {
        doc_heading(doc, "%s, before and after", or_else(comparison->analysis[B]->run->info.name, "A run"));
        add_verdict_line(doc, comparison);
    }
    add_comparison_summary(doc, comparison, false);
    if (is_page)
        add_comparison_timelines(doc, comparison, 3);
    doc_heading(doc, "Where the difference of %s comes from", CHANGE(comparison->delta_ms));
    doc_table(doc, difference_table(comparison, arena), MOST_PARTS);
    for (size_t i = 0; i < MIN(comparison->pairs.n, MOST_DETAILED); i++) {
        const struct pair *pair = &comparison->pairs.at[i];
        if (pair->stage_pairs.n > 1 && pair->delta_ms && llabs(pair->delta_ms) * 5 >= llabs(comparison->delta_ms)) {
            doc_heading(doc, "Stages of %s", pair->side[!pair->side[A]]->name);
            doc_table(doc, stage_pairs_table(comparison, pair, arena), MOST_PARTS);
        }
        if (is_page && (pair->only[A] || pair->only[B]) && pair->side[A] && pair->side[B])
            add_both_plans(doc, comparison, pair, sides);
    }
    if (comparison->changes.n > SUMMARIZED_CHANGES) {
        doc_heading(doc, "What changed");
        doc_table(doc, changes_table(comparison, arena), MOST_CHANGES);
    }
    doc_heading(doc, "Totals");
    doc_table(doc, totals_table(comparison, arena), 0);
    doc_gap(doc);
    if (!is_page)
        add_comparison_timelines(doc, comparison, 2);
    write_doc(output, doc);
}

void report_comparison(const struct comparison *comparison, const struct context *a, const struct context *b,
                       const struct output *output)
{
    struct arena arena = {0};
    if (output->format == FORMAT_JSON)
        write_json(comparison, a, b, output->file, &arena);
    else if (output->format == FORMAT_CSV)
        write_table(output, difference_table(comparison, &arena), "account");
    else
        write_prose(comparison, (const struct context *[]){a, b}, output, &arena);
    arena_free(&arena);
}
