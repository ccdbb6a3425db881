/* Time with no job running. All the gaps in which the driver did one kind of thing are one finding. */
#include "rules/costs.h"

/* The fix rarely takes all of it away. */
#define CURED 0.8

struct gaps {
    const struct pause *longest;
    int64_t count, ms;
};

static const char *between(struct checker *checker, const struct pause *pause)
{
    const struct analysis *analysis = checker->analysis;
    const struct stage *before = pause->before ? job_last_stage(checker->run, pause->before) : NULL;
    const struct stage *after = pause->after ? job_last_stage(checker->run, pause->after) : NULL;
    const char *from = before ? stage_call_site(analysis, before) : NULL;
    const char *to = after ? stage_call_site(analysis, after) : NULL;
    if (!pause->before)
        return to ? SAY("before %s", to) : "before the first action";
    if (!pause->after)
        return from ? SAY("after %s", from) : "after the last action";
    if (from && to && !text_is(from, to))
        return SAY("between %s and %s", from, to);
    if (from || to)
        return SAY("%s %s", to ? "before" : "after", or_else(to, from));
    return SAY("between jobs %s and %s", ID(pause->before->id), ID(pause->after->id));
}

static void fix_planning(struct draft *draft, const struct pause *pause)
{
    struct checker *checker = draft->checker;
    if (pause->growth == GROWTH_COLUMNS) {
        draft_evidence(draft, "Plan", "computes %s columns", NUMBER(pause->size));
        draft_fix(draft, "one-select", FIX_OPERATOR, "Replace the loop of withColumn calls with one select",
                  "Each call to withColumn or withColumnRenamed analyses the whole plan again. Collect the expressions "
                  "in a list, and pass them to one select%s.",
                  checker->analysis->platform.version >= 303 ? " or withColumns" : "");
    } else if (pause->growth == GROWTH_UNIONS) {
        draft_evidence(draft, "Plan", "is a union of %s DataFrames", NUMBER(pause->size));
        draft_fix(draft, "one-source", FIX_OPERATOR,
                  SAY("Make one DataFrame in place of a union of %s", NUMBER(pause->size)),
                  "Each union in a loop analyses all the branches again. Pass all the paths to a single read, make one "
                  "DataFrame of all the rows, or group by the value that the loop filters on.");
    } else if (pause->growth == GROWTH_VALUES) {
        draft_evidence(draft, "Plan", "tests a column against %s values", NUMBER(pause->size));
        fix_code(checker,
                 draft_fix(draft, "semi-join", FIX_OPERATOR,
                           SAY("Replace the isin of %s values with a left_semi join", NUMBER(pause->size)),
                           "Spark builds, analyses and optimises each listed value separately. Keep the values in a "
                           "DataFrame, and join with that."),
                 "df.join(small, \"id\", \"left_semi\")", "SELECT ... WHERE id IN (SELECT id FROM small)");
    } else if (pause->growth == GROWTH_LOOK_UPS) {
        draft_evidence(draft, "Plan", "has a chain of %s joins", NUMBER(pause->size + 1));
        draft_fix(draft, "look-ups", FIX_OPERATOR,
                  SAY("Replace the chain of %s joins with map look-ups in one select", NUMBER(pause->size + 1)),
                  "Spark plans each join, and scans and broadcasts its table, separately. Collect the small tables "
                  "once, and look the codes up with create_map. If they are not small, join them to each other first.");
    } else {
        draft_evidence(draft, "Plan", "has %s operators", NUMBER(pause->size));
        draft_fix(draft, "checkpoint", FIX_OPERATOR, "Checkpoint the DataFrame that the loop keeps extending",
                  "A plan that grows with each step is analysed and optimised in full each time, even if it is cached. "
                  "Checkpoint the DataFrame every few steps to truncate the plan.")
            ->code = "df.localCheckpoint()";
    }
}

static void fix_activity(struct draft *draft, const struct pause *pause)
{
    struct checker *checker = draft->checker;
    switch (pause->activity) {
    case ACTIVITY_PLANNING:
        fix_planning(draft, pause);
        break;
    case ACTIVITY_LISTING:
        draft->causes = RULE_BIT(RULE_SMALL_FILES_READ);
        draft_fix(draft, "one-read", FIX_OPERATOR, "Pass a schema and all of a table's paths to a single read",
                  "Each call to read lists its files and opens one for the schema, and the calls run one after "
                  "another. Pass the schema, give a single call a list of paths or only the partition folders that you "
                  "need, or use a catalog table.");
        break;
    case ACTIVITY_LOCAL_DATA:
        draft_fix(
            draft, "local-data", FIX_OPERATOR, "Give createDataFrame a schema and Arrow, or read the data from a file",
            "createDataFrame checks and converts each row in the driver. If the data comes from pandas, Arrow can move "
            "whole columns at once. Otherwise let the executors read the data, or generate it with spark.range.");
        if (checker->analysis->platform.language == LANGUAGE_PYTHON && !setting_on(checker->run, 0, PANDAS_BY_ARROW))
            draft_set(draft, PANDAS_BY_ARROW, "true");
        draft->it.fixes.at[0].by_settings = false;
        break;
    case ACTIVITY_COMMITTING:
        draft->causes = RULE_BIT(RULE_SMALL_FILES_WRITE);
        draft_fix(draft, "committer", FIX_OPERATOR, "Write fewer files, or use a committer made for the object store",
                  "The driver renames each written file in turn, which an object store does by copying. Write fewer "
                  "files, or use that store's own committer.");
        break;
    case ACTIVITY_DECODING:
        draft->causes = RULE_BIT(RULE_LARGE_RESULT);
        fix_collect(draft, job_last_stage(checker->run, pause->before));
        break;
    case ACTIVITY_BROADCASTING:
        draft->causes = RULE_BIT(RULE_LARGE_BROADCAST);
        draft->certainty = IF_IT_APPLIES;
        draft_fix(draft, "less-broadcast", FIX_OPERATOR, "Broadcast less data",
                  "Filter the broadcast side and select only the columns that the join needs, or use a shuffle join "
                  "instead.");
        break;
    case ACTIVITY_IN_QUERY:
        draft->certainty = IF_IT_APPLIES;
        draft_fix(
            draft, "driver", FIX_OPERATOR, "Take a thread dump of the driver during the gap",
            "The driver was inside a query, with no large plan, broadcast or list of files to explain it. A thread "
            "dump, from jstack or the Spark UI's Executors tab, shows whether it waits for a metastore or a database.");
        break;
    default:
        draft->certainty = IF_IT_APPLIES;
        draft_fix(draft, "driver", FIX_OPERATOR, SAY("Speed up the driver's code %s", between(checker, pause)),
                  "Spark was doing nothing during the gap, so the time was spent in your own code. Time those lines, "
                  "and look for a loop over rows, a search of a list, a wait or a remote call. Move per-row work to "
                  "the executors, and make remote calls from a thread pool.");
    }
}

static bool counts(const struct checker *checker, const struct pause *pause, enum activity activity)
{
    return pause->excess_ms && pause->activity == activity &&
           (activity == ACTIVITY_PLANNING || !job_is_in_loop(checker, pause->after) ||
            pause->excess_ms >= limit_of(checker, GAP_MS));
}

/* The readers' own jobs that list files or read footers are listing too, but one of them is no fault. */
static int64_t add_listing_jobs(const struct checker *checker, struct draft *draft, const struct stage **first)
{
    int64_t count = 0;
    int64_t ms = 0;
    EACH_STAGE (stage, checker->analysis) {
        if (!stage_opens_files(checker->analysis, stage) || stage_sum(stage, TASK_INPUT_RECORDS) > 0 ||
            (!count++ && stage->tasks.n == 1))
            continue;
        *first = *first ? *first : stage;
        ms += stage_wall_ms(checker->analysis, stage);
        if (draft) {
            draft_spare(draft, stage, scale(or_zero(stage_sum(stage, TASK_DURATION_MS)), CURED));
            draft_mention(draft, stage);
        }
    }
    return ms;
}

static void report_gaps(struct checker *checker, enum activity activity, struct gaps gaps, const struct stage *listing)
{
    const struct analysis *analysis = checker->analysis;
    struct pause stand_in = {.after = listing ? run_job(checker->run, listing->job_id) : NULL, .activity = activity};
    const struct pause *pause = gaps.longest ? gaps.longest : &stand_in;
    const struct stage *before = pause->before ? job_last_stage(checker->run, pause->before) : NULL;
    const struct stage *after = pause->after ? job_last_stage(checker->run, pause->after) : NULL;
    bool follows =
        activity == ACTIVITY_DECODING || activity == ACTIVITY_COMMITTING || activity == ACTIVITY_BROADCASTING;
    struct draft *draft = draft_new(checker, follows || !after ? before : after, activity_names[activity]);
    struct finding *it = &draft->it;
    draft_mention(draft, before);
    draft_basis(draft, FROM_THE_LOG,
                "The estimate is most of the time beyond what an action usually takes to plan and start.");
    draft->causes = 0;
    EACH (each, checker->pauses)
        if (counts(checker, each, activity))
            draft_spare_clock(draft, each->span.from,
                              scale(each->excess_ms, activity == ACTIVITY_IN_QUERY ? CURED / 2 : CURED));
    if (listing)
        add_listing_jobs(checker, draft, &listing);
    it->cost_ms = gaps.ms;
    it->job = pause->after;
    it->where = gaps.count > 1 ? SAY("%s gaps", NUMBER(gaps.count)) : between(checker, pause);
    it->figure = SAY("%s %s", MS(gaps.ms), activity_names[activity]);
    if (listing)
        it->summary =
            SAY("The driver spent %s listing files and reading their schemas, one read at a time.", MS(gaps.ms));
    else
        it->summary = SAY("No job ran for %s %s. The time was spent on %s.", MS(gaps.ms),
                          gaps.count > 1 ? SAY("in %s gaps", NUMBER(gaps.count)) : between(checker, pause),
                          activity_names[activity]);
    it->unknown = "An event log does not record what the driver does between jobs, so the cause is inferred from the "
                  "jobs before and after the gap.";
    if (gaps.longest)
        draft_evidence(draft, gaps.count > 1 ? "Longest gap" : "Gap", "%s, starting %s into the run",
                       MS(span_length(pause->span)), MS(pause->span.from - run_span(checker->run).from));
    if (pause->before)
        draft_evidence(draft, "Previous job", "%s: %s", ID(pause->before->id), job_name(analysis, pause->before));
    if (pause->after)
        draft_evidence(draft, "Next job", "%s: %s", ID(pause->after->id), job_name(analysis, pause->after));
    fix_activity(draft, pause);
}

void check_driver_gap(struct checker *checker)
{
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        struct gaps gaps = {0};
        const struct stage *listing = NULL;
        EACH (pause, checker->pauses) {
            if (!counts(checker, pause, activity))
                continue;
            gaps.count++;
            gaps.ms += pause->excess_ms;
            if (!gaps.longest || pause->excess_ms > gaps.longest->excess_ms)
                gaps.longest = pause;
        }
        if (activity == ACTIVITY_LISTING)
            gaps.ms += add_listing_jobs(checker, NULL, &listing);
        /* One long gap among trifles is told as one. */
        if (gaps.longest && ratio(gaps.longest->excess_ms, gaps.ms) >= 0.9)
            gaps.count = 1;
        if (gaps.ms >= limit_of(checker, GAP_MS) &&
            (gaps.longest || (listing && run_job(checker->run, listing->job_id))))
            report_gaps(checker, activity, gaps, listing);
    }
}
