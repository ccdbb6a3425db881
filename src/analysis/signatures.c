#include "analysis/signatures.h"

const struct signature signatures[FAULT_COUNT] = {
    [FAULT_RESULT_SIZE] = {"result-size", "results too large for the driver",
                           "bigger than spark.driver.maxResultSize|exceeded maxResultSize",
                           "An action sent more to the driver than spark.driver.maxResultSize allows. Write the rows "
                           "out or aggregate them instead of collecting them.",
                           "large-result", .repeats = true},
    [FAULT_BROADCAST] = {"broadcast", "a broadcast too large or too slow",
                         "Not enough memory to build and broadcast|Cannot broadcast the table|"
                         "Could not execute broadcast in",
                         "The driver could not build a broadcast table. Remove the hint or lower the threshold.",
                         "large-broadcast", .repeats = true},
    [FAULT_EXECUTION_MEMORY] = {"execution-memory", "out of execution memory",
                                "SparkOutOfMemoryError|UNABLE_TO_ACQUIRE_MEMORY|Unable to acquire ",
                                "A sort, join or aggregate could get no memory even after spilling. Use smaller "
                                "partitions, or fewer cores for the same heap.",
                                "executor-oom", true, true},
    [FAULT_DIRECT_MEMORY] = {"direct-memory", "out of direct buffer memory",
                             "Direct buffer memory|of direct buffer memory|OutOfDirectMemoryError|due to Netty OOM",
                             "Network buffers passed the JVM's own limit. Fetch less at once, or raise "
                             "-XX:MaxDirectMemorySize together with the overhead.",
                             "executor-oom", true, true},
    [FAULT_CONTAINER_MEMORY] = {"container-memory", "over the container's memory limit",
                                "killed by YARN for exceeding|running beyond physical memory|OOMKilled|"
                                "possible container OOM",
                                "The JVM and its Python workers together outgrew the container. Raise "
                                "spark.executor.memoryOverhead; more heap will not help.",
                                "executor-oom", true, true},
    [FAULT_HEAP] = {"heap", "out of heap memory",
                    "Java heap space|GC overhead limit exceeded|exited with code 52|exit code 52|exit code: 52|"
                    "Exit status: 52|Requested array size exceeds",
                    "The JVM's heap filled. Check skew, then partition size, then caches, and only then add memory.",
                    "executor-oom", true, true},
    [FAULT_OTHER_MEMORY] = {"other-memory", "out of memory",
                            "OutOfMemoryError|MemoryError|_ArrayMemoryError|ArrowMemoryError",
                            "Memory other than the heap ran out: threads, metaspace or a Python worker's. The "
                            "message says which.",
                            "executor-oom", true, true},
    [FAULT_PYTHON_WORKER] = {"python-worker", "a crashed Python worker", "Python worker exited unexpectedly",
                             "A Python worker died, of a lack of memory or a native crash; the log cannot tell which. "
                             "Try more overhead memory and smaller groups or batches.",
                             "executor-oom", true},
    [FAULT_DISK_FULL] = {"disk-full", "a full disk", "No space left on device",
                         "Shuffle files or spill filled a local disk. Shuffle less, or add disk.", "task-failures",
                         .repeats = true},
    [FAULT_NOT_SERIALIZABLE] = {"not-serializable", "a task that cannot be serialized",
                                "Task not serializable|NotSerializableException|PicklingError|cannot pickle",
                                "The closure holds something that cannot be sent to executors. Create it inside "
                                "mapPartitions, or copy the values it needs into local variables.",
                                "task-failures", .repeats = true},
    [FAULT_MISSING_CLASS] = {"missing-class", "a missing class",
                             "ClassNotFoundException|NoClassDefFoundError|NoSuchMethodError",
                             "A jar is missing or has another version there. Ship it with --jars or --packages.",
                             "task-failures", .repeats = true},
    [FAULT_MISSING_MODULE] = {"missing-module", "a missing Python module", "ModuleNotFoundError|ImportError",
                              "The executors' Python lacks a module. Ship it with --py-files or --archives.",
                              "task-failures", .repeats = true},
    [FAULT_FETCH] = {"fetch-failed", "shuffle data that could not be fetched", "FetchFailed|MetadataFetchFailed",
                     "A task could not read shuffle output, usually because the executor that held it was lost. "
                     "Find out why that one went.",
                     "fetch-failed"},
    [FAULT_RELEASED] = {"released", "an executor released", "Executor killed by driver|Executor decommission",
                        "The driver let an executor go. That is no fault."},
    [FAULT_PREEMPTED] = {"preempted", "a preempted executor", "was preempted|Container preempted",
                         "The cluster took an executor back. Ask for guaranteed capacity if it keeps happening."},
    [FAULT_SIGKILL] = {"sigkill", "a process killed from outside",
                       "exited with code 137|exit code 137|exit code: 137|Exit status: 137",
                       "Something sent SIGKILL. That is often the kernel or the container running out of memory, but "
                       "the log cannot prove it: look at the host's own log.",
                       "task-failures"},
    [FAULT_EXECUTOR_LOST] = {"executor-lost", "a lost executor",
                             "ExecutorLostFailure|heartbeat timed out|RPC client disassociated|Executor Process Lost|"
                             "Lost executor",
                             "An executor vanished and this log does not say why. Run sparktop scan on its own log.",
                             "task-failures"},
    [FAULT_CANCELLED] =
        {"cancelled", "cancelled work", "TaskKilled|Stage cancelled",
         "Tasks were stopped because their job ended or another attempt won. Look for an earlier error."},
    [FAULT_GC_PAUSE] = {"gc", "a full garbage collection", "Pause Full|Full GC",
                        "The JVM stopped everything to free its heap. Many of these mean too little memory a core.",
                        "gc"},
    [FAULT_SPILL] = {"spill", "a spill to disk", "spilling sort data|spilling in-memory map|Spilling data because",
                     "A task's data did not fit in its share of memory. Use more partitions or more memory a core.",
                     "spill"},
    [FAULT_UNKNOWN] = {"other", "an error", NULL, "The job's own code or data raised it.", "task-failures"},
};

enum fault fault_of(const char *text)
{
    /* Not within a word: every YARN container is launched with -XX:OnOutOfMemoryError. */
    enum fault fault = 0;
    while (fault < FAULT_UNKNOWN && !word_starts_with_any(text, signatures[fault].signs))
        fault++;
    return fault;
}

/* Whether the line starts with a dotted name that ends as exceptions do, such as "java.io.IOException: ...". */
static bool names_exception(struct slice line)
{
    static const char *const endings[] = {"Exception", "Error"};
    size_t length = 0;
    while (length < line.n && (is_word_char(line.at[length]) || line.at[length] == '.' || line.at[length] == '$'))
        length++;
    EACH_OF (ending, endings)
        if (length >= strlen(*ending) && (length == line.n || line.at[length] == ':') &&
            memcmp(line.at + length - strlen(*ending), *ending, strlen(*ending)) == 0)
            return true;
    return false;
}

struct slice root_exception(const char *text)
{
    struct slice root = slice_trim(first_line(or_else(text, "")));
    struct slice line;
    for (struct slice rest = slice_of(text); rest.n && slice_next(&rest, '\n', &line);) {
        if (starts_with(line.at, "Caused by: "))
            line = (struct slice){line.at + strlen("Caused by: "), line.n - strlen("Caused by: ")};
        if (names_exception(line))
            root = slice_trim(line);
    }
    return root;
}

/* File "/jobs/etl.py", line 88, in parse */
static const char *python_frame(struct arena *arena, const char *line)
{
    const char *end = starts_with(line, "File \"") ? strstr(line, "\", line ") : NULL;
    if (!end || contains_any(line, "/pyspark/|/lib/python|-packages/"))
        return NULL;
    const char *path = arena_text(arena, line + strlen("File \""), (size_t)(end - line) - strlen("File \""));
    const char *number = end + strlen("\", line ");
    return arena_printf(arena, "%s:%.*s", base_name(path), (int)strspn(number, "0123456789"), number);
}

/* at com.shop.Etl$.parse(Etl.scala:88) */
static const char *jvm_frame(struct arena *arena, const char *line)
{
    const char *open = starts_with(line, "at ") && ends_with(line, ")") ? strrchr(line, '(') : NULL;
    if (!open || !strchr(open, ':') ||
        starts_with_any(line + strlen("at "),
                        "org.|java|jdk.|sun.|scala.|io.|net.|py4j.|com.sun.|com.google.|"
                        "com.databricks.|com.amazon|com.esotericsoftware.|com.fasterxml.|software."))
        return NULL;
    return arena_text(arena, open + 1, strlen(open) - 2);
}

const char *users_frame(struct arena *arena, const char *stack)
{
    const char *python = NULL;
    const char *jvm = NULL;
    struct slice line;
    for (struct slice rest = slice_of(stack); rest.n && slice_next(&rest, '\n', &line);) {
        /* Python lists the innermost frame last, and the JVM first. */
        const char *text = arena_text(arena, slice_trim(line).at, slice_trim(line).n);
        python = or_else(python_frame(arena, text), python);
        jvm = jvm ? jvm : jvm_frame(arena, text);
    }
    return or_else(python, jvm);
}
