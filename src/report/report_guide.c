#include "pages/guide.h"
#include "report/report.h"

static void write_json(const struct context *context, const struct table *checklist_rows, FILE *out)
{
    struct json_writer json = json_begin_document(out);
    json_put_run(&json, "run", context);
    json_begin_array(&json, "steps");
    for (int step = 1; step <= STEP_COUNT; step++) {
        struct judgement judgement = judge_step(context->analysis, context->diagnosis, step);
        json_begin_object(&json, NULL);
        json_put_integer(&json, "step", step);
        json_put_text(&json, "title", steps[step - 1].title);
        json_put_text(&json, "verdict", step_state_names[judgement.state]);
        json_put_text(&json, "why", judgement.why);
        json_begin_array(&json, "findings");
        EACH (finding, context->diagnosis->findings)
            if (finding->rule->step == step)
                json_put_finding(&json, context, finding);
        json_end_array(&json);
        json_end_object(&json);
    }
    json_end_array(&json);
    const struct finding *owner = NULL;
    const struct fix *fix = first_fix(context->diagnosis, &owner);
    json_begin_row(&json, "start_with");
    json_put_text(&json, "rule", fix ? owner->rule->name : NULL);
    json_put_text(&json, "fix", fix ? fix->id : NULL);
    json_end_object(&json);
    json_put_table(&json, "checklist", checklist_rows);
    json_end_object(&json);
}

bool report_guide(struct context *context, int64_t session_id, const struct output *output, struct error *err)
{
    struct arena arena = {0};
    struct tuning tuning;
    bool ok = round_open(context, session_id, &tuning, &arena, err);
    if (ok && output->format == FORMAT_JSON) {
        write_json(context, checklist_table(context, &tuning, 0, ITEM_COUNT, &arena), output->file);
    } else if (ok && output->format == FORMAT_CSV) {
        write_table(output, checklist_table(context, &tuning, 0, ITEM_COUNT, &arena), "checklist");
    } else if (ok) {
        struct doc *doc = doc_new(&arena, output_width(output));
        struct line title = run_title(context, doc->width, &arena);
        doc_heading(doc, "%s", line_text(&title));
        doc_text(doc, ROLE_STRONG, "%s", context->diagnosis->headline);
        doc_text(doc, ROLE_TEXT, "Judged as a%s %s job.", context->analysis->kind == KIND_INTERACTIVE ? "n" : "",
                 job_kind_names[context->analysis->kind]);
        for (int step = 1; step <= STEP_COUNT; step++)
            add_step(doc, context, &tuning, step, PRINTED);
        add_checklists(doc, context, &tuning);
        add_plan(doc, context, &tuning, false);
        write_doc(output, doc);
    }
    arena_free(&arena);
    return ok;
}
