/* plan.h - reading SQL plans: their shape, their metrics, and the names in their text.
 * Figures are NONE where the plan recorded none. Searches through a subtree are linear in it. */
#pragma once

#include "model/run.h"

struct nodes {
    const struct node *at;
    size_t n;
};

/* Parents first. The first plan is the final one unless adaptive execution changed it. */
struct nodes query_plan(const struct run *run, const struct query *query);
struct nodes query_first_plan(const struct run *run, const struct query *query);

static inline size_t node_index(const struct run *run, const struct node *node)
{
    return (size_t)(node - run->nodes.at);
}

/* Each is NULL if there is none. An input is a child with wrappers looked through, and a consumer such a parent. */
const struct node *node_child(const struct node *node, size_t position);
const struct node *node_input(const struct node *node, size_t position);
const struct node *node_consumer(const struct run *run, const struct node *node);
/* The one scan that feeds `node`, through shuffles too; NULL if there are several. */
const struct node *node_source(const struct node *node);

/* The total of the metrics whose name is one of the '|'-separated `names`, in any Spark version's spelling.
 * Times are in ms. `node` may be NULL. */
int64_t node_metric(const struct run *run, const struct node *node, const char *names);
#define FILES_READ "number of files read|number of files"
/* The rows that it recorded; or, for node_rows_out, failing that those of an input whose rows it passes on. */
int64_t node_rows(const struct run *run, const struct node *node);
int64_t node_rows_out(const struct run *run, const struct node *node);
/* Files read or written, or the uncompressed size of a shuffle or broadcast. */
int64_t node_bytes(const struct run *run, const struct node *node);
int64_t node_spill(const struct run *run, const struct node *node);
/* Task time by its own timers. Those of WholeStageCodegen, and of an aggregate's build, include their inputs'. */
int64_t node_time_ms(const struct run *run, const struct node *node);
/* How to show a metric's total: UNIT_TEXT where a total means nothing, as for averages and plug-ins' own types. */
enum unit metric_unit(const struct metric *metric);

/* plan_text.c */

/* `text` without what differs between runs of one plan: #123L, [plan_id=4] and [id=#5]. */
NEVER_NULL const char *plan_clean(struct arena *arena, struct slice text);
/* `.at` is NULL if the node has no such metadata. */
struct slice node_metadata(const struct node *node, const char *key);
/* The inside of the first bracket or parenthesis in `*text`, which moves past it. `.at` is NULL if there is none. */
struct slice take_bracketed(struct slice *text);
/* Takes the next item off a comma-separated list, keeping brackets whole. */
bool take_item(struct slice *list, struct slice *item);
/* A list of expressions as the user's columns: no ids, sort orders or trailing count. NULL if it is empty. */
const char *plan_columns(struct arena *arena, struct slice list);
/* The columns that a join (on its left), aggregate, window, sort or shuffle works by: "user_id, day". Or NULL. */
const char *node_keys(struct arena *arena, const struct node *node);
/* What a scan reads or a write fills: a table's name, or else the last folder of its path. Or NULL. */
const char *node_table(struct arena *arena, const struct node *node);
/* The table's name in a catalog or database, or NULL. */
const char *node_catalog_table(struct arena *arena, const struct node *node);
/* The whole path of a scan of one folder or file, or of a write. NULL if it is unknown or was cut short. */
const char *node_path(struct arena *arena, const struct node *node);
/* "parquet", "csv", "jdbc" and so on, for a scan. Or NULL. */
const char *node_format(const struct node *node);
/* Short enough for a list: "Scan orders", "SortMergeJoin(user_id)", "Write report". */
NEVER_NULL const char *node_label(struct arena *arena, const struct node *node);
/* Adds `text` with ids dropped, and each number, date and quoted string as "?", so that reruns read alike. */
void plan_add_shape(struct buffer *shape, struct slice text);
