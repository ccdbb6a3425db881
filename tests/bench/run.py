"""Time sparktop beside its rivals: run.py SPARKTOP FOLDER [SHAPE...]

The logs are made in FOLDER, and all the shapes need 25 GB. DuckDB is timed if it is on the PATH, and Spark's History
Server if SPARK_HOME is set. Each figure is a median, with the log in the page cache.
"""
from __future__ import annotations

import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

import shapes
from keys import Console

REPEATS = 5
DUCKDB_QUERY = """
SELECT "Stage ID", count(*), sum("Task Metrics"."Executor Run Time"), max("Task Metrics"."JVM GC Time")
FROM read_json('{}', format = 'newline_delimited', columns = {{"Event": 'VARCHAR', "Stage ID": 'BIGINT',
    "Task Metrics": 'STRUCT("Executor Run Time" BIGINT, "JVM GC Time" BIGINT)'}})
WHERE "Event" = 'SparkListenerTaskEnd' GROUP BY 1"""
TOUR = ["2", "3", "s", "S", "G", "\r", "m", "a", "s", "S", "G", "4", "5", "6", "+", "7", "8", "n", "n", "n", "n", "1"]


def once(command: list[Any]) -> tuple[float, int]:
    """Seconds, and peak memory in MiB. GNU time measures it, since a child of this process would inherit its peak."""
    began = time.monotonic()
    done = subprocess.run(["time", "-f", "%M", *command], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return time.monotonic() - began, int(done.stderr.split()[-1]) // 1024


def timed(command: list[Any], remove_first: Path | None = None) -> str:
    runs = []
    for _ in range(1 + REPEATS):
        if remove_first and remove_first.exists():
            remove_first.unlink()
        runs.append(once(command))
    seconds, mib = zip(*runs[1:])
    return f"{statistics.median(seconds):.2f} s ({min(seconds):.2f}-{max(seconds):.2f}), {max(mib)} MiB"


def history_server(spark_home: str, log: Path) -> str:
    """From the request for the list of stages to its answer, on a server that has already found the log."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]

    def ask(path: str) -> Any:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return json.load(direct.open(f"http://127.0.0.1:{port}/api/v1/applications{path}"))

    with tempfile.TemporaryDirectory(dir=log.parent) as folder:
        os.link(log, Path(folder) / "app")
        env = {**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_DAEMON_MEMORY": "8g",
               "SPARK_HISTORY_OPTS": f"-Dspark.history.fs.logDirectory={folder} -Dspark.history.ui.port={port}"}
        server = subprocess.Popen([f"{spark_home}/bin/spark-class", "org.apache.spark.deploy.history.HistoryServer"],
                                  env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            found: list[Any] = []
            while not found and server.poll() is None:
                time.sleep(1)
                try:
                    found = ask("")
                except OSError:
                    continue
            began = time.monotonic()
            ask(f"/{found[0]['id']}/stages")
            seconds = time.monotonic() - began
            peak = Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0]
            return f"{seconds:.1f} s, {int(peak) // 1024} MiB"
        finally:
            server.terminate()
            server.wait()


def console_times(command: list[Any]) -> str:
    opening = []
    keys: dict[int, list[float]] = {}
    for _ in range(REPEATS):
        with Console(command) as console:
            opening.append(console.first_screen_ms)
            for step, key in enumerate(TOUR):
                keys.setdefault(step, []).append(console.press_ms(key))
    slowest = sorted(((statistics.median(ms), step) for step, ms in keys.items()), reverse=True)
    worst = ", ".join(f"{ms:.0f} ms (key {step + 1}, {TOUR[step]!r})" for ms, step in slowest[:3])
    return f"first screen {statistics.median(opening):.0f} ms; slowest keys {worst}"


def measure(sparktop: str, folder: Path, shape: str) -> None:
    log, store = shapes.make(folder, shape), folder / "store.sqlite"
    print(f"{shape}: {log.stat().st_size / 1e6:,.0f} MB")
    print("  import and report:", timed([sparktop, "report", log, "--store", store], remove_first=store))
    print(f"  store: {store.stat().st_size / 1e6:.1f} MB")
    print("  console:", console_times([sparktop, log, "--store", store]))
    print("  wc -l:", timed(["wc", "-l", log]), flush=True)
    if shape == "plain" and shutil.which("duckdb"):
        print("  DuckDB:", timed(["duckdb", "-c", DUCKDB_QUERY.format(log)]))
    if shape == "plain" and "SPARK_HOME" in os.environ:
        print("  History Server:", history_server(os.environ["SPARK_HOME"], log), flush=True)


if __name__ == "__main__":
    for name in sys.argv[3:] or shapes.SHAPES:
        measure(sys.argv[1], Path(sys.argv[2]).resolve(), name)
