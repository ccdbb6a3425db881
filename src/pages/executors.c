/* The list of executors, and one executor. */
#include "pages/sections.h"

enum field { ID_FIELD, HOST, STATE, CORES, ADDED, REMOVED, BUSY, POOL, REASON, FIRST_PEAK };

static const char *const peak_titles[PEAK_COUNT] = {"Peak heap", "Off heap",     "Execution",       "Storage",
                                                    "Direct",    "JVM resident", "Python resident", "Other resident"};

static int64_t busy_percent(const struct run *run, const struct executor *executor)
{
    int64_t life_ms = elapsed(executor->added_ms, min_known(executor->removed_ms, run->info.end_ms));
    if (life_ms <= 0 || executor->cores <= 0)
        return NONE;
    double share =
        ratio(executor->totals->sum[TASK_DURATION_MS], life_ms) / (double)MAX(executor->cores / executor->task_cpus, 1);
    return scale(100, MIN(share, 1));
}

static struct cell get(const struct cell_ref *ref)
{
    const struct run *run = ref->data;
    const struct executor *executor = &run->executors.at[ref->row];
    switch (ref->field) {
    case ID_FIELD:
        return TEXT_CELL(executor->id);
    case HOST:
        return TEXT_CELL(executor->host);
    case STATE:
        return executor_status_cell(run, executor);
    case CORES:
        return CELL(executor->cores);
    case ADDED:
        return CELL(offset_ms(run, executor->added_ms));
    case REMOVED:
        return CELL(offset_ms(run, executor->removed_ms));
    case BUSY:
        return CELL(busy_percent(run, executor));
    case POOL:
        return CELL(executor->pool_bytes);
    case REASON:
        return TEXT_CELL(executor->removal_reason);
    default:
        return CELL(executor->totals->peak[ref->field - FIRST_PEAK]);
    }
}

static struct cell get_total(const struct cell_ref *ref)
{
    return totals_cell(((const struct run *)ref->data)->executors.at[ref->row].totals, ref->field);
}

static struct target link_executor(const void *data, size_t row)
{
    (void)data;
    return executor_target((int64_t)row);
}

struct table *executors_table(const struct context *context, struct arena *arena)
{
    static const struct column columns[] = {
        {"id", "Executor", UNIT_TEXT, "Spark's id for it", get, ID_FIELD},
        {"host", "Host", UNIT_TEXT, "Its machine", get, HOST, .names = true, .width = 12},
        {"state", "State", UNIT_TEXT, "When the log ends: alive, excluded, released by the driver, or lost", get,
         STATE},
        {"cores", "Cores", UNIT_COUNT, "As it reported them", get, CORES},
        {"added_offset_ms", "Added", UNIT_MS, "From the run's start", get, ADDED, .shed = 8},
        {"removed_offset_ms", "Removed", UNIT_MS, "From the run's start", get, REMOVED, .shed = 8, .sparse = true},
        {"busy_percent", "Busy", UNIT_PERCENT, "The share of its slots' time with a task", get, BUSY},
        {"pool_bytes", "Pool", UNIT_BYTES, "Execution and storage memory", get, POOL, .hidden = true},
        {"removal_reason", "Reason", UNIT_TEXT, "Why it was removed", get, REASON, .hidden = true},
    };
    struct table *table = TABLE_OF(arena, columns);
    add_totals_columns(table, get_total);
    for (int peak = 0; peak < PEAK_COUNT; peak++)
        table_add_column(table,
                         (struct column){peak_keys[peak], peak_titles[peak], UNIT_BYTES, "The highest sample", get,
                                         FIRST_PEAK + peak, .shed = 5, .sparse = true, .hidden = peak != PEAK_HEAP});
    table->data = context->run;
    table->rows = context->run->executors.n;
    table->link = link_executor;
    table->empty = "No executor registered.";
    return table;
}

static void build_executors(struct page *page)
{
    if (page->context->scope.kind != SCOPE_RUN)
        doc_text(page->doc, ROLE_DIM, "Executors' totals are those of the whole run.");
    page->table = executors_table(page->context, &page->arena);
    page->table->sort = "task_ms";
}

const struct page_kind executors_page = {"executors",     "Executors", "views#executors",
                                         PLACE_EXECUTORS, true,        build_executors};

static void build_executor(struct page *page)
{
    const struct run *run = page->context->run;
    if (page->target.executor.index >= run->executors.n)
        return;
    const struct executor *executor = &run->executors.at[page->target.executor.index];
    const struct totals *totals = executor->totals;
    struct doc *doc = page->doc;
    page->title = TEXT("Executor %s", executor->id);
    doc_field(doc, "Host", ROLE_TEXT, "%s", or_else(executor->host, "unknown"));
    if (known(executor->cores))
        doc_more(doc, ROLE_TEXT, ", %s core%s", NUMBER(executor->cores), plural(executor->cores));
    struct cell state = executor_status_cell(run, executor);
    doc_field(doc, "State", state.role, "%s", state.text);
    doc_more(doc, ROLE_TEXT, "; added at %s", MS(offset_ms(run, executor->added_ms)));
    if (known(executor->removed_ms))
        doc_more(doc, ROLE_TEXT, ", removed at %s", MS(offset_ms(run, executor->removed_ms)));
    if (error_facts(run, executor->removal_reason)->known)
        doc_field(doc, "Meaning", ROLE_TEXT, "%s", error_cure(error_facts(run, executor->removal_reason)));
    doc_field(doc, "Tasks", ROLE_LINK, "%s succeeded, %s failed, %s killed", NUMBER(totals->succeeded),
              NUMBER(totals->failed), NUMBER(totals->killed));
    doc_link(doc, TARGET(PLACE_EXECUTOR_TASKS,
                         .tasks = {.stage.id = NONE, .executor = (int64_t)page->target.executor.index}));
    doc_field(doc, "Memory pool", ROLE_TEXT, "%s for execution and storage", BYTES(executor->pool_bytes));
    for (int peak = 0; peak < PEAK_COUNT; peak++)
        if (totals->peak[peak] > 0 || peak == PEAK_HEAP)
            doc_field(doc, peak_titles[peak], ROLE_TEXT, "%s",
                      known(totals->peak[peak]) ? BYTES(totals->peak[peak]) : "not sampled");
    add_long_text(doc, "Why it was removed", executor->removal_reason);
    add_task_totals(doc, *totals);
}

const struct page_kind executor_page = {"executor", "Executor",     "views#executors",   PLACE_EXECUTORS,
                                        true,       build_executor, .is_previewed = true};
