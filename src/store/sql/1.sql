-- Store format 1. A released migration never changes: the next format gets the next number.

-- One reading of a log. Its id is a multiple of 2^32, and item N of each fact table below has the key id + N,
-- so a run's facts are one range of keys and need no index. An import that no run points to is unfinished or dead.
CREATE TABLE import (
    id INTEGER PRIMARY KEY, pid, host, importer, imported_ms,
    source, app_id, app_attempt, name, user, spark_version, start_ms, end_ms, has_start, has_end, exit_code,
    job_count, failed_jobs, task_count, line_count, text_bytes, text_hash,
    damaged_lines, damaged_blocks, ends_without_start, missing_parts, cut_plans, cut_off, compacted
);
CREATE INDEX import_by_application ON import (app_id);

-- What the user knows as a run. It keeps its id, label and note when a longer copy of its log replaces the import.
CREATE TABLE run (id INTEGER PRIMARY KEY AUTOINCREMENT, import INTEGER NOT NULL UNIQUE, label TEXT UNIQUE, note TEXT);

-- Files that have been read, by a hash of their paths, sizes and times.
CREATE TABLE stamp (stamp INTEGER, run INTEGER REFERENCES run ON DELETE CASCADE, PRIMARY KEY (stamp, run));
CREATE INDEX stamp_by_run ON stamp (run);

-- Texts that many facts repeat. A column that records.c marks SHARED holds N, for the text with the key id + N.
CREATE TABLE text (key INTEGER PRIMARY KEY, text);

CREATE TABLE job (
    key INTEGER PRIMARY KEY, id, status, submit_ms, end_ms, query_id, batch_id, setting_set,
    description, call_site, job_group, tags, stream_id, failure, stage_ids
);
CREATE TABLE stage (
    key INTEGER PRIMARY KEY, id, attempt, status, submit_ms, end_ms, job_id, planned_tasks, writes_shuffle,
    name, details, failure, parent_ids, rdd_ids,
    tasks_succeeded, tasks_failed, tasks_killed, duration_ms, run_ms, cpu_ns, gc_ms, scheduler_delay_ms,
    deserialize_ms, serialize_ms, getting_result_ms, fetch_wait_ms, shuffle_write_ns, input_bytes, input_records,
    output_bytes, output_records, shuffle_read_bytes, shuffle_remote_bytes, shuffle_read_records,
    shuffle_write_bytes, shuffle_write_records, memory_spill_bytes, disk_spill_bytes, peak_memory_bytes,
    result_bytes, peak_heap_bytes, peak_off_heap_bytes, peak_execution_bytes, peak_storage_bytes, peak_direct_bytes,
    peak_jvm_rss_bytes, peak_python_rss_bytes, peak_other_rss_bytes
);
-- A stage's tasks in the packed form of model/tasks.h, which loads in a copy. The rows of task are for SQL.
CREATE TABLE packed_tasks (key INTEGER PRIMARY KEY, tasks);
CREATE TABLE task (
    key INTEGER PRIMARY KEY, stage,
    id, task_index, attempt, partition_id, launch_ms, executor, locality, speculative, status, repeat, failure,
    duration_ms, run_ms, cpu_ns, gc_ms, scheduler_delay_ms, deserialize_ms, serialize_ms, getting_result_ms,
    fetch_wait_ms, shuffle_write_ns, input_bytes, input_records, output_bytes, output_records, shuffle_read_bytes,
    shuffle_remote_bytes, shuffle_read_records, shuffle_write_bytes, shuffle_write_records, memory_spill_bytes,
    disk_spill_bytes, peak_memory_bytes, result_bytes
);
CREATE TABLE executor (
    key INTEGER PRIMARY KEY, id, host, removal_reason, cores, task_cpus, added_ms, removed_ms, excluded_ms, pool_bytes,
    tasks_succeeded, tasks_failed, tasks_killed, duration_ms, run_ms, cpu_ns, gc_ms, scheduler_delay_ms,
    deserialize_ms, serialize_ms, getting_result_ms, fetch_wait_ms, shuffle_write_ns, input_bytes, input_records,
    output_bytes, output_records, shuffle_read_bytes, shuffle_remote_bytes, shuffle_read_records,
    shuffle_write_bytes, shuffle_write_records, memory_spill_bytes, disk_spill_bytes, peak_memory_bytes,
    result_bytes, peak_heap_bytes, peak_off_heap_bytes, peak_execution_bytes, peak_storage_bytes, peak_direct_bytes,
    peak_jvm_rss_bytes, peak_python_rss_bytes, peak_other_rss_bytes
);
CREATE TABLE query (
    key INTEGER PRIMARY KEY, id, root_id, status, start_ms, end_ms, setting_set, plan_updates,
    first_plan, first_plan_size, plan, plan_size, description, details, failure, job_ids
);
CREATE TABLE node (key INTEGER PRIMARY KEY, query_id, parent, size, metric, metric_count, name, text, metadata);
CREATE TABLE metric (key INTEGER PRIMARY KEY, node, accumulator, name, type, total, largest, count, stage_ids);
CREATE TABLE rdd (
    key INTEGER PRIMARY KEY, id, partitions, scope_id, cached_from_stage, unpersist_ms,
    name, scope, call_site, storage_level, parent_ids
);
CREATE TABLE block_update (key INTEGER PRIMARY KEY, rdd_id, partition_id, time_ms, memory_bytes, disk_bytes, executor_id);
-- One section of a set of settings. Runs share the rows of setting: a list is the hash of its names and values.
CREATE TABLE setting_list (key INTEGER PRIMARY KEY, setting_set, section, list INTEGER);
CREATE TABLE setting (list INTEGER, position INTEGER, name, value, PRIMARY KEY (list, position)) WITHOUT ROWID;
CREATE TABLE failure (key INTEGER PRIMARY KEY, reason, class_name, message, stack, executor_id, host, caused_by_app);
CREATE TABLE stream (key INTEGER PRIMARY KEY, id, name, failure, start_ms, end_ms);
CREATE TABLE batch (
    key INTEGER PRIMARY KEY, stream_id, source, sink, watermark, id, start_ms, duration_ms,
    offsets_ms, get_batch_ms, planning_ms, add_batch_ms, wal_ms, commit_ms,
    input_rows, input_rate, processing_rate, state_rows, state_bytes, state_rows_removed
);

-- The user's own pairing of queries or stages between two runs. `a` and `b` name work as compare/match.h does.
CREATE TABLE pin (
    run_a INTEGER REFERENCES run ON DELETE CASCADE, run_b INTEGER REFERENCES run ON DELETE CASCADE, a TEXT, b TEXT,
    joined INTEGER, PRIMARY KEY (run_a, run_b, a, b)
);

-- A tuning session is a series of rounds, each one run with the answers given about it.
CREATE TABLE session (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, updated_ms INTEGER);
CREATE TABLE round (
    session INTEGER REFERENCES session ON DELETE CASCADE, position INTEGER,
    run INTEGER REFERENCES run ON DELETE SET NULL, duration_ms INTEGER, PRIMARY KEY (session, position)
);
CREATE TABLE answer (
    session INTEGER REFERENCES session ON DELETE CASCADE, position INTEGER, question TEXT, value TEXT, note TEXT,
    PRIMARY KEY (session, position, question)
);
