#include "model/node_kind.h"

#include "base/text.h"

/* Plug-ins keep Spark's names behind a prefix of their own. */
static const char *plain_name(const char *name)
{
    static const char *const prefixes[] = {"Gpu", "Photon", "Comet"};
    EACH_OF (prefix, prefixes)
        if (starts_with(name, *prefix))
            return name + strlen(*prefix);
    return name;
}

/* The first row that matches wins. */
static const struct {
    enum node_kind kind;
    const char *starts, *has;
} kinds[] = {
    {NODE_WRAPPER,
     "WholeStageCodegen|InputAdapter|AdaptiveSparkPlan|ColumnarToRow|RowToColumnar|CoalesceBatches|"
     "ShuffleCoalesce|ResultStage|ShuffleMapStage",
     NULL},
    {NODE_CACHE_SCAN, "InMemoryTableScan|Scan In-memory", NULL},
    {NODE_SCAN, "Scan|FileScan|BatchScan|MicroBatchScan|HiveTableScan|DataSourceV2Scan|Range|LocalTableScan", NULL},
    {NODE_WRAPPER, NULL, "QueryStage"},
    {NODE_FILTER, "Filter", NULL},
    {NODE_PROJECT, "Project", NULL},
    {NODE_REUSED, "Reused", NULL},
    {NODE_SUBQUERY, "Subquery", NULL},
    {NODE_BROADCAST, "BroadcastExchange", NULL},
    {NODE_SHUFFLE, "Exchange|ColumnarExchange|ShuffleExchangeSink", NULL},
    {NODE_SHUFFLE_READ, "AQEShuffleRead|CustomShuffleReader", NULL},
    {NODE_PYTHON, NULL, "EvalPython|InPandas|InArrow|Python"},
    {NODE_JOIN,
     "SortMergeJoin|ShuffledHashJoin|ShuffledSymmetricHashJoin|BroadcastHashJoin|BroadcastNestedLoopJoin|"
     "CartesianProduct",
     NULL},
    {NODE_AGGREGATE, "HashAggregate|ObjectHashAggregate|SortAggregate|GroupingAgg", NULL},
    {NODE_EXPAND, "Expand", NULL},
    {NODE_SORT, "Sort", NULL},
    {NODE_OTHER, "WindowGroupLimit", NULL},
    {NODE_WINDOW, "Window|RunningWindow", NULL},
    {NODE_WRITE,
     "Execute InsertInto|Execute GpuInsertInto|AppendData|OverwriteByExpression|OverwritePartitions|"
     "WriteToDataSourceV2|ReplaceData",
     NULL},
};

enum node_kind node_kind_named(const char *full_name)
{
    const char *name = plain_name(full_name);
    EACH_OF (row, kinds)
        if (row->starts ? starts_with_any(name, row->starts) : contains_any(name, row->has))
            return row->kind;
    return NODE_OTHER;
}
