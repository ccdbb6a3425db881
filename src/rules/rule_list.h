/* rule_list.h - every rule, as RULE(id, name, step of the guide, title, check, causes...).
 * They run in this order, since driver-gap, no-pruning and the last five read what earlier ones found. A finding is a
 * symptom of a bad setting that claims it, or else of the first of its rule's causes that is about one of its stages;
 * causes form no cycle. Names are public, and are what is stored. */

/* clang-format off */
RULE(SERIAL_ACTIONS, "serial-actions", 1, "Many small actions, one after another", check_serial_actions, NO_RULE)
RULE(DRIVER_GAP, "driver-gap", 1, "Time with no job running", check_driver_gap,
     RULE_LARGE_RESULT, RULE_LARGE_BROADCAST, RULE_SMALL_FILES_WRITE, RULE_SMALL_FILES_READ)
RULE(SCHEDULER_DELAY, "scheduler-delay", 1, "Tasks that are slow to launch", check_scheduler_delay, RULE_TINY_TASKS)
RULE(IO_WAIT, "io-wait", 1, "Tasks that wait instead of computing", check_io_wait,
     RULE_SMALL_FILES_READ, RULE_SMALL_FILES_WRITE, RULE_TINY_TASKS, RULE_POOR_LOCALITY,
     RULE_UNDER_PARALLEL)
RULE(HEAVY_SHUFFLE, "heavy-shuffle", 1, "A shuffle that dominates a stage", check_heavy_shuffle,
     RULE_NEEDLESS_SHUFFLE, RULE_MISSED_BROADCAST, RULE_LATE_FILTER, RULE_JOIN_EXPLOSION, RULE_GROUP_BY_KEY,
     RULE_WEAK_AGGREGATION)
RULE(STRAGGLER, "straggler", 1, "Slow tasks with no more data than the rest", check_straggler, NO_RULE)
RULE(POOR_LOCALITY, "poor-locality", 1, "Tasks far from their data", check_poor_locality, NO_RULE)
RULE(TASK_FAILURES, "task-failures", 1, "Failed task attempts", check_task_failures, RULE_EXECUTOR_OOM)
RULE(EXECUTOR_OOM, "executor-oom", 1, "Executors out of memory", check_executor_oom, NO_RULE)
RULE(FETCH_FAILED, "fetch-failed", 1, "Shuffle data lost", check_fetch_failed, RULE_EXECUTOR_OOM, RULE_TASK_FAILURES)
RULE(STREAM_LAG, "stream-lag", 1, "A stream falling behind", check_stream_lag, NO_RULE)
RULE(SKEW, "skew", 2, "One partition far larger than the rest", check_skew, RULE_MISSED_BROADCAST)
RULE(LARGE_PARTITIONS, "large-partitions", 2, "Too much data for each task", check_large_partitions,
     RULE_SINGLE_PARTITION, RULE_MISSED_BROADCAST, RULE_UNDER_PARALLEL)
RULE(TINY_TASKS, "tiny-tasks", 2, "Too many tasks for the work", check_tiny_tasks,
     RULE_SMALL_FILES_READ, RULE_NEEDLESS_SHUFFLE, RULE_SMALL_FILES_WRITE)
RULE(SMALL_FILES_READ, "small-files-read", 2, "Many small files read", check_small_files_read, NO_RULE)
RULE(SMALL_FILES_WRITE, "small-files-write", 2, "Many small files written", check_small_files_write, NO_RULE)
RULE(ROW_FORMAT, "row-format", 2, "A costly CSV, JSON or text scan", check_row_format,
     RULE_SERIAL_ACTIONS, RULE_RECOMPUTE)
RULE(NO_PRUNING, "no-pruning", 2, "A scan that reads rows only to filter them out", check_no_pruning,
     RULE_SERIAL_ACTIONS, RULE_ROW_FORMAT)
RULE(NEEDLESS_SHUFFLE, "needless-shuffle", 2, "A shuffle that gains nothing", check_needless_shuffle, NO_RULE)
RULE(MISSED_BROADCAST, "missed-broadcast", 3, "A shuffle join with a small side", check_missed_broadcast, NO_RULE)
RULE(LARGE_BROADCAST, "large-broadcast", 3, "A broadcast that is too large", check_large_broadcast, NO_RULE)
RULE(CARTESIAN, "cartesian", 3, "A join without an equality key", check_cartesian, NO_RULE)
RULE(JOIN_EXPLOSION, "join-explosion", 3, "A join that multiplies rows", check_join_explosion,
     RULE_LATE_FILTER)
RULE(LATE_FILTER, "late-filter", 3, "Rows filtered out after a shuffle or a join", check_late_filter, NO_RULE)
RULE(GROUP_BY_KEY, "group-by-key", 4, "Every row shuffled to be grouped", check_group_by_key, NO_RULE)
RULE(WEAK_AGGREGATION, "weak-aggregation", 4, "An aggregation that removes few rows before the shuffle",
     check_weak_aggregation, RULE_NEEDLESS_SHUFFLE)
RULE(SINGLE_PARTITION, "single-partition", 4, "A window or sort in one task", check_single_partition, NO_RULE)
RULE(PYTHON_UDF, "python-udf", 4, "Rows sent through Python", check_python_udf, RULE_RECOMPUTE, RULE_UNDER_PARALLEL)
RULE(JVM_UDF, "jvm-udf", 4, "A costly Scala, Java or Hive function", check_jvm_udf, NO_RULE)
RULE(SLOW_EXPRESSION, "slow-expression", 4, "A costly pattern, window frame or condition", check_slow_expression, NO_RULE)
RULE(RECOMPUTE, "recompute", 4, "The same work done several times", check_recompute,
     RULE_SERIAL_ACTIONS)
RULE(CACHE_UNUSED, "cache-unused", 4, "A cache that costs more than it saves", check_cache_unused, NO_RULE)
RULE(LARGE_RESULT, "large-result", 4, "A large result sent to the driver", check_large_result, NO_RULE)
RULE(GC, "gc", 5, "Time lost to garbage collection", check_gc,
     RULE_EXECUTOR_OOM, RULE_LARGE_PARTITIONS, RULE_JOIN_EXPLOSION, RULE_LARGE_RESULT, RULE_SCHEDULER_DELAY)
RULE(SPILL, "spill", 5, "Data spilled to disk", check_spill,
     RULE_NEEDLESS_SHUFFLE, RULE_SKEW, RULE_SINGLE_PARTITION, RULE_LARGE_PARTITIONS, RULE_MISSED_BROADCAST, RULE_LATE_FILTER,
     RULE_JOIN_EXPLOSION, RULE_UNDER_PARALLEL)
RULE(UNDER_PARALLEL, "under-parallel", 5, "Too few tasks for the cores", check_under_parallel,
     RULE_SINGLE_PARTITION, RULE_CARTESIAN, RULE_SERIAL_ACTIONS)
RULE(IDLE_CLUSTER, "idle-cluster", 5, "Cores allocated but hardly used", check_idle_cluster, NO_RULE)
RULE(EXECUTOR_SHAPE, "executor-shape", 5, "Executors with the wrong memory per core", check_executor_shape, NO_RULE)
RULE(EXECUTOR_CHURN, "executor-churn", 5, "Executors released and requested again", check_executor_churn, NO_RULE)
RULE(JAVA_SERIALIZER, "java-serializer", 5, "Objects shuffled with Java serialization", check_java_serializer, NO_RULE)
RULE(AQE_OFF, "aqe-off", 6, "Adaptive execution is off", check_aqe_off,
     RULE_SKEW, RULE_TINY_TASKS, RULE_MISSED_BROADCAST)
RULE(AQE_MISSED, "aqe-missed", 6, "Adaptive execution did not act", check_aqe_missed, RULE_SKEW, RULE_TINY_TASKS)
RULE(RUN_STOPPED, "run-stopped", 1, "The driver was stopped while work ran", check_run_stopped, NO_RULE)
RULE(QUERY_FAILED, "query-failed", 1, "A failure on the driver", check_query_failed, NO_RULE)
RULE(BAD_SETTING, "bad-setting", 1, "A setting that is ignored or harmful", check_bad_setting, NO_RULE)
RULE(EXECUTORS_LOST, "executors-lost", 1, "Idle executors that were lost", check_executors_lost, NO_RULE)
/* clang-format on */
