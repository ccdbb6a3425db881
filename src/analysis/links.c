/* Ties stages to operators. A log never says which stage ran an operator, but tasks update its accumulators. */
#include "analysis/plan.h"
#include "analysis/stages.h"
#include "stats/order.h"

struct linker {
    struct analysis *analysis;
    const struct run *run;
    struct map main_attempt; /* by stage id: the attempt that finished the most tasks */
    int_vec found;
    struct ids last_kept;
    /* Pairs: the main attempt at a stage, and a node that ran in it. */
    int_vec placed_stages;
    VEC(uint32_t) placed_nodes;
};

static void add_once(int_vec *indices, size_t index)
{
    if (index != NOT_FOUND && !ids_have((struct ids){indices->at, indices->n}, (int64_t)index))
        vec_push(indices, (int64_t)index);
}

/* Neighbours in a plan mostly ran in the same stages, and then share the list. */
static struct ids keep_found(struct linker *linker)
{
    struct ids ids = {linker->found.at, linker->found.n};
    linker->found.n = 0;
    if (!ids.n)
        return (struct ids){0};
    if (!ids_equal(ids, linker->last_kept))
        linker->last_kept = (struct ids){arena_copy(linker->analysis->arena, ids.at, ids.n, sizeof *ids.at), ids.n};
    return linker->last_kept;
}

/* The stages that updated its metrics that have those roles, or with 0 any. */
static void find_updaters(struct linker *linker, const struct node *node, unsigned roles)
{
    for (int64_t i = 0; i < node->metric_count; i++) {
        const struct metric *metric = &linker->run->metrics.at[node->metric + i];
        struct ids stages = metric_stages(linker->run, metric);
        if (stages.n && (!roles || metric_roles(linker->run, metric) & roles))
            EACH (id, stages)
                add_once(&linker->found, map_get(&linker->main_attempt, (uint64_t)*id));
    }
}

static struct ids own_stages(struct linker *linker, const struct node *node)
{
    bool shuffle = node->kind == NODE_SHUFFLE;
    find_updaters(linker, node, shuffle ? METRIC_OF_WRITER : 0);
    if (shuffle)
        linker->found.n = MIN(linker->found.n, 1);
    return keep_found(linker);
}

static bool has_scope(const struct run *run, const struct stage *stage, const char *scope)
{
    EACH (id, stage->rdd_ids)
        if (run_rdd(run, *id) && text_is(run_rdd(run, *id)->scope, scope))
            return true;
    return false;
}

/* A stage in which no task succeeded updated nothing, but its RDDs name the generated code that it ran. */
static struct ids stages_by_scope(struct linker *linker, const struct query *query, const struct node *node)
{
    EACH (job_id, query->job_ids) {
        const struct job *job = run_job(linker->run, *job_id);
        for (size_t i = 0; job && job->status != JOB_SUCCEEDED && i < job->stage_ids.n; i++) {
            size_t index = map_get(&linker->main_attempt, (uint64_t)job->stage_ids.at[i]);
            if (index != NOT_FOUND && has_scope(linker->run, &linker->run->stages.at[index], node->name))
                add_once(&linker->found, index);
        }
    }
    return keep_found(linker);
}

static bool ends_a_stage(enum node_kind kind)
{
    return kind == NODE_SHUFFLE || kind == NODE_BROADCAST || kind == NODE_SUBQUERY || kind == NODE_REUSED;
}

/* Operators with no metrics of their own ran where their input did, or else where their consumer did. */
static void link_plan(struct linker *linker, const struct query *query, struct nodes plan)
{
    struct ids *stages = linker->analysis->node_stages + node_index(linker->run, plan.at);
    for (size_t i = plan.n; i--;) {
        const struct node *node = &plan.at[i];
        if (plan.at[i].kind != NODE_REUSED)
            stages[i] = own_stages(linker, node);
        if (!stages[i].n && node_names_its_code(node))
            stages[i] = stages_by_scope(linker, query, node);
        if (!stages[i].n && node->size > 1 && plan.at[i].kind != NODE_REUSED && !ends_a_stage(plan.at[i + 1].kind))
            stages[i] = stages[i + 1];
    }
    for (size_t i = 1; i < plan.n; i++) {
        size_t parent = (size_t)plan.at[i].parent - node_index(linker->run, plan.at);
        if (parent >= i || plan.at[parent].kind == NODE_CACHE_SCAN || plan.at[parent].kind == NODE_REUSED)
            continue;
        struct ids above = stages[parent];
        if (plan.at[parent].kind == NODE_SHUFFLE)
            above.n = MIN(above.n, 1);
        if (plan.at[i].kind == NODE_SHUFFLE && stages[i].n) {
            add_once(&linker->found, (size_t)stages[i].at[0]);
            EACH (reader, above)
                add_once(&linker->found, (size_t)*reader);
            /* A sink with no metrics, straight after the shuffle. */
            if (!above.n)
                find_updaters(linker, &plan.at[i], METRIC_OF_READER);
            stages[i] = keep_found(linker);
        } else if (!stages[i].n && (!ends_a_stage(plan.at[i].kind) || plan.at[i].kind == NODE_REUSED)) {
            stages[i] = above;
        }
    }
}

static void list_nodes(struct linker *linker, const struct node *node)
{
    size_t index = node_index(linker->run, node);
    if (node->kind != NODE_REUSED)
        for (const struct node *child = node + 1; child < node + node->size; child += child->size)
            list_nodes(linker, child);
    EACH (stage, linker->analysis->node_stages[index]) {
        vec_push(&linker->placed_stages, *stage);
        vec_push(&linker->placed_nodes, (uint32_t)index);
    }
}

/* Adds one plan's nodes to their stages. */
static void place_nodes(struct linker *linker, const struct node *root)
{
    int_vec *stages = &linker->placed_stages;
    stages->n = linker->placed_nodes.n = 0;
    list_nodes(linker, root);
    sort_values(stages->at, linker->placed_nodes.at, stages->n);
    for (size_t i = 0; i < MIN(stages->n, linker->placed_nodes.n); i++) {
        struct ids *nodes = &linker->analysis->stages[stages->at[i]].nodes;
        if (!linker->found.n)
            EACH (earlier, *nodes)
                vec_push(&linker->found, *earlier);
        vec_push(&linker->found, linker->placed_nodes.at[i]);
        if (i + 1 == stages->n || stages->at[i + 1] != stages->at[i])
            *nodes = keep_found(linker);
    }
}

static bool has_run(const struct stage *stage)
{
    return stage->tasks.n || known(stage->submit_ms);
}

static uint64_t last_rdd(const struct stage *stage)
{
    int64_t last = NONE;
    EACH (id, stage->rdd_ids)
        last = MAX(last, *id);
    return (uint64_t)last;
}

/* A later job lists a finished shuffle as a skipped stage with a new id, over the same RDDs. */
static void link_parents(struct linker *linker)
{
    struct map writers = {0};
    EACH (stage, linker->run->stages) {
        EACH (id, stage->parent_ids) {
            const struct stage *listed = run_stage(linker->run, *id, NONE);
            size_t parent = map_get(&linker->main_attempt, (uint64_t)*id);
            if (parent == NOT_FOUND && listed && listed->rdd_ids.n)
                parent = map_get(&writers, last_rdd(listed));
            add_once(&linker->found, parent);
        }
        linker->analysis->stages[stage_index(linker->analysis, stage)].parents = keep_found(linker);
        if (has_run(stage) && stage->writes_shuffle != 0)
            map_put(&writers, last_rdd(stage), map_get(&linker->main_attempt, (uint64_t)stage->id));
    }
    map_free(&writers);
}

static void describe_stage(struct linker *linker, size_t index)
{
    struct analysis *analysis = linker->analysis;
    const struct stage *stage = &linker->run->stages.at[index];
    struct stage_facts *facts = &analysis->stages[index];
    const struct job *job = run_job(linker->run, stage->job_id);
    size_t main = map_get(&linker->main_attempt, (uint64_t)stage->id);
    facts->span = stage_span(linker->run, stage);
    facts->query_id = job && run_query(linker->run, job->query_id) ? job->query_id : NONE;
    facts->in_scope =
        has_run(stage) && (job ? scope_has_job(linker->run, &analysis->scope, job) : analysis->scope.kind == SCOPE_RUN);
    if (main != NOT_FOUND)
        facts->nodes = analysis->stages[main].nodes;
    const struct call_site *site =
        stage->writes_shuffle != 1 && !known(facts->query_id) ? call_site(linker->run, stage->name) : NULL;
    facts->inspects_files = site && site->traits & CALL_OPENS_FILES && !site->place;
    facts->outside_jvm = stage_rdd(analysis, stage, RDD_OUTSIDE_JVM);
    EACH (at, facts->nodes) {
        const struct node *node = &linker->run->nodes.at[*at];
        facts->outside_jvm |= node_engine(node) != ENGINE_SPARK || node->kind == NODE_PYTHON;
        facts->has_unknown |= node->kind == NODE_UNKNOWN;
    }
}

void stages_link(struct analysis *analysis)
{
    const struct run *run = analysis->run;
    struct linker linker = {analysis, run};
    analysis->stages = arena_alloc(analysis->arena, run->stages.n, sizeof *analysis->stages);
    analysis->node_stages = arena_alloc(analysis->arena, run->nodes.n, sizeof *analysis->node_stages);
    EACH (stage, run->stages) {
        size_t best = map_get(&linker.main_attempt, (uint64_t)stage->id);
        if (has_run(stage) && (best == NOT_FOUND || stage_successes(stage) > stage_successes(&run->stages.at[best])))
            map_put(&linker.main_attempt, (uint64_t)stage->id, stage_index(analysis, stage));
    }
    EACH (query, run->queries) {
        struct nodes plan = query_plan(run, query);
        if (plan.n && query->job_ids.n) {
            link_plan(&linker, query, plan);
            place_nodes(&linker, plan.at);
        }
    }
    link_parents(&linker);
    for (size_t i = 0; i < run->stages.n; i++)
        describe_stage(&linker, i);
    vec_free(&linker.placed_stages);
    vec_free(&linker.placed_nodes);
    vec_free(&linker.found);
    map_free(&linker.main_attempt);
}
