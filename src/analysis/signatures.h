/* signatures.h - what a piece of error text means, whether it came from an event log or a text log. */
#pragma once

#include "base/text.h"

/* Where a text has the signs of several, the first wins. */
enum fault {
    FAULT_RESULT_SIZE,
    FAULT_BROADCAST,
    FAULT_EXECUTION_MEMORY,
    FAULT_DIRECT_MEMORY,
    FAULT_CONTAINER_MEMORY,
    FAULT_HEAP,
    FAULT_OTHER_MEMORY,
    FAULT_PYTHON_WORKER,
    FAULT_DISK_FULL,
    FAULT_NOT_SERIALIZABLE,
    FAULT_MISSING_CLASS,
    FAULT_MISSING_MODULE,
    FAULT_FETCH,
    FAULT_RELEASED,
    FAULT_PREEMPTED,
    FAULT_SIGKILL,
    FAULT_EXECUTOR_LOST,
    FAULT_CANCELLED,
    FAULT_GC_PAUSE,
    FAULT_SPILL,
    FAULT_UNKNOWN,
    FAULT_COUNT
};

struct signature {
    const char *key;     /* in JSON */
    const char *title;   /* "out of heap memory" */
    const char *signs;   /* '|'-separated texts, any of which marks it */
    const char *meaning; /* a sentence or two, ending in what to do */
    const char *rule;    /* the help page that says more, or NULL */
    bool memory;         /* an executor ran out of some kind of memory */
    bool repeats;        /* a plain rerun will meet it again */
};

extern const struct signature signatures[FAULT_COUNT];

enum fault fault_of(const char *text);
/* The innermost exception of a message or stack trace, on one line: "ValueError: bad price". */
struct slice root_exception(const char *text);
/* The innermost frame of a Python or JVM stack trace that is in no well-known library, as "etl.py:88"; or NULL. */
const char *users_frame(struct arena *arena, const char *stack);
