/* node_kind.h - what a plan's operator does, whichever Spark or plug-in named it. */
#pragma once

enum node_kind {
    NODE_OTHER,
    NODE_WRAPPER, /* WholeStageCodegen, InputAdapter, a query stage and the like: look through it */
    NODE_SCAN,
    NODE_CACHE_SCAN,
    NODE_FILTER,
    NODE_PROJECT,
    NODE_JOIN,
    NODE_AGGREGATE,
    NODE_EXPAND,
    NODE_SORT,
    NODE_WINDOW,
    NODE_PYTHON,
    NODE_SHUFFLE,
    NODE_SHUFFLE_READ, /* AQE's merging or splitting of the shuffle below it */
    NODE_BROADCAST,
    NODE_REUSED, /* its subtree repeats one that ran elsewhere in the plan */
    NODE_SUBQUERY,
    NODE_WRITE,
};

enum node_kind node_kind_named(const char *full_name);
