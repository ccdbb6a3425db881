#include "pages/code.h"

#include "analysis/stages.h"
#include "workspace/sources.h"

const char *call_site_of(const struct context *context, struct target target)
{
    const struct analysis *analysis = context->analysis;
    const struct run *run = context->run;
    if (!analysis || target.run)
        return NULL;
    if (target.place == PLACE_FINDING || target.place == ACT_ON_FIX) {
        size_t index = target.place == ACT_ON_FIX ? target.fix.finding : target.finding.index;
        return index < context->diagnosis->findings.n ? context->diagnosis->findings.at[index].call_site : NULL;
    }
    if (target.place == PLACE_STAGE) {
        const struct stage *stage = run_stage(run, target.stage.which.id, target.stage.which.attempt);
        return stage ? stage_call_site(analysis, stage) : NULL;
    }
    if (target.place == PLACE_JOB)
        return run_job(run, target.job.id) ? job_call_site(analysis, run_job(run, target.job.id)) : NULL;
    if (target.place == PLACE_PLAN || target.place == PLACE_OPERATOR) {
        const struct query *query = run_query(run, target.place == PLACE_PLAN ? target.plan.query : target.node.query);
        return query ? query_call_site(analysis, query) : NULL;
    }
    return target.place == PLACE_OVERVIEW || target.place == PLACE_FAILURE ? context->diagnosis->failures.call_site
                                                                           : NULL;
}

void add_source(struct doc *doc, struct context *context, const char *call_site, int around)
{
    struct source_place place;
    struct error unfound;
    if (!call_site || !context->workspace->shows_source || !source_find(context, call_site, &place, &unfound))
        return;
    struct source_lines lines = source_read(place, around, doc->arena);
    size_t indent = SIZE_MAX;
    EACH (text, lines) {
        size_t blanks = strspn(*text, " \t\r");
        indent = (*text)[blanks] ? MIN(indent, blanks) : indent;
    }
    for (size_t i = 0; i < lines.n; i++) {
        int64_t number = lines.first + (int64_t)i;
        struct line *line = doc_line(doc);
        line_right(line, ROLE_DIM, ID(number), (int)strlen(ID(place.line + around)) + 2);
        line_put(line, ROLE_DIM, number == place.line ? " ▸ " : " │ ");
        line_put(line, number == place.line ? ROLE_CODE : ROLE_DIM, lines.at[i] + MIN(indent, strlen(lines.at[i])));
    }
    if (lines.n && around && lines.changed_ms > context->run->info.end_ms)
        doc_text(doc, ROLE_DIM, "The file was saved after this run, so its lines may have moved.");
}
