"""Summarise every event log of a history folder on Spark's executors, for `sparktop fleet TABLE`.

sparktop must be installed on the workers. `sparktop help fleet` says more.
"""
from __future__ import annotations

import argparse
import json
import subprocess
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from pyspark.sql import SparkSession

LOGS_PER_WRITE = 2000  # a job that is stopped loses no more than these
LOGS_PER_TASK = 20
LARGE_LOG_BYTES = 64 << 20


class Log(NamedTuple):
    path: str
    stamp: str  # changes when the log does
    size: int


def find_logs(files: Any, folder: Any) -> Iterator[Log]:
    for entry in files.listStatus(folder):
        path = entry.getPath()
        if path.getName().startswith((".", "_")):
            continue
        parts = list(files.listStatus(path)) if entry.isDirectory() else [entry]
        names = [part.getPath().getName() for part in parts if part.isFile()]
        if entry.isDirectory() and not any(name.startswith(("events_", "eventlog")) for name in names):
            yield from find_logs(files, path)
            continue
        size = sum(part.getLen() for part in parts)
        local = path.toUri().getScheme() == "file"
        yield Log(path.toUri().getPath() if local else path.toString(),
                  f"{size}@{max(part.getModificationTime() for part in parts)}", size)


def summarise(sparktop: str, logs: list[Log]) -> Iterator[dict[str, Any]]:
    """A row for each run. A log that cannot be read has one with only its error."""
    for log in logs:
        done = subprocess.run([sparktop, "fleet", "--summaries", "--store", ":memory:", "--", log.path],
                              stdin=subprocess.DEVNULL, capture_output=True, check=False)
        error = done.stderr.decode(errors="replace").strip() or f"sparktop exited with status {done.returncode}"
        rows = [] if done.returncode else [json.loads(line) for line in done.stdout.splitlines()]
        for row in rows or [{"summary": 1, "source": log.path, "error": error}]:
            yield {**row, "log": log.path, "stamp": log.stamp}


def into_tasks(logs: list[Log]) -> list[list[Log]]:
    """The largest go first, and alone."""
    large = sorted((log for log in logs if log.size >= LARGE_LOG_BYTES), key=lambda log: -log.size)
    small = [log for log in logs if log.size < LARGE_LOG_BYTES]
    return [[log] for log in large] + [small[at:at + LOGS_PER_TASK] for at in range(0, len(small), LOGS_PER_TASK)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", help="the folder of event logs")
    parser.add_argument("table", help="the folder to add rows to")
    parser.add_argument("--sparktop", default="sparktop", help="the program's path on the workers")
    options = parser.parse_args()
    spark = SparkSession.builder.appName("sparktop-fleet").getOrCreate()
    hadoop_path = spark._jvm.org.apache.hadoop.fs.Path
    history, table = hadoop_path(options.history), hadoop_path(options.table)
    configuration = spark._jsc.hadoopConfiguration()

    was_read = {}
    if table.getFileSystem(configuration).exists(table):
        earlier = spark.read.schema("log string, stamp string, job string").json(options.table)
        for row in earlier.orderBy("job").collect():  # a failure, which has no job, gives way to a success
            was_read[row.log, row.stamp] = row.job is not None
    failed_before = {log for log, read in was_read.items() if not read}

    logs = list(find_logs(history.getFileSystem(configuration), history))
    new = [log for log in logs if not was_read.get((log.path, log.stamp))]
    for at in range(0, len(new), LOGS_PER_WRITE):
        tasks = into_tasks(new[at:at + LOGS_PER_WRITE])
        rows = spark.sparkContext.parallelize(tasks, len(tasks)).flatMap(partial(summarise, options.sparktop))
        rows = rows.filter(lambda row: "job" in row or (row["log"], row["stamp"]) not in failed_before)
        lines = spark.createDataFrame(rows.map(lambda row: (json.dumps(row),)), "value string")
        lines.repartition(1).write.mode("append").text(options.table, compression="none")
    print(f"Read {len(new)} of {len(logs)} logs. Now run: sparktop fleet {options.table}")
    spark.stop()


if __name__ == "__main__":
    main()
