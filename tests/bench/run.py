"""Time sparktop beside its rivals: run.py BUILD FOLDER [SHAPE...]

BUILD is the build folder. The logs are made in FOLDER, and all the shapes need 25 GB. DuckDB is timed if it is on the
PATH, Spark's History Server if SPARK_HOME is set, and another sparktop if EARLIER names it. A SHAPE may also be a log
that is in FOLDER already, "fleet" or "archive". Each figure is a median, with the log in the page cache.
"""
from __future__ import annotations

import io
import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
import urllib.request
from functools import partial
from pathlib import Path
from typing import Any, Callable

import shapes
from keys import Console

REPEATS = 5
DUCKDB_QUERY = """
SELECT "Stage ID", count(*), sum("Task Metrics"."Executor Run Time"), max("Task Metrics"."JVM GC Time")
FROM read_json('{}', format = 'newline_delimited', columns = {{"Event": 'VARCHAR', "Stage ID": 'BIGINT',
    "Task Metrics": 'STRUCT("Executor Run Time" BIGINT, "JVM GC Time" BIGINT)'}})
WHERE "Event" = 'SparkListenerTaskEnd' GROUP BY 1"""
TOUR = [*"23sSG\rmasSG456+78nnnn1w"]


def once(command: list[Any], remove_first: Path | None = None) -> tuple[float, int]:
    """Seconds, and peak memory in MiB. GNU time measures it, since a child of this process would inherit its peak."""
    if remove_first and remove_first.exists():
        remove_first.unlink()
    began = time.monotonic()
    done = subprocess.run(["time", "-f", "%M", *command], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return time.monotonic() - began, int(done.stderr.split()[-1]) // 1024


def race(rivals: dict[str, Callable[[], tuple[float, int]]]) -> None:
    """They take turns, so that a machine whose speed drifts treats them alike. The first round only warms up."""
    rounds = [[run() for run in rivals.values()] for _ in range(1 + REPEATS)]
    for name, runs in zip(rivals, zip(*rounds[1:])):
        seconds, mib = zip(*runs)
        print(f"  {name}: {statistics.median(seconds):.2f} s ({min(seconds):.2f}-{max(seconds):.2f}), {max(mib)} MiB")


def history_server(spark_home: str, log: Path) -> tuple[float, int]:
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
            return seconds, int(peak) // 1024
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
    first = f"{statistics.median(opening):.0f} ms ({min(opening):.0f}-{max(opening):.0f})"
    return f"first screen {first}; longest silences {worst}"


def measure(build: Path, folder: Path, shape: str) -> None:
    sparktop, log, store = build / "sparktop", shapes.make(folder, shape), folder / "store.sqlite"
    print(f"{shape}: {log.stat().st_size / 1e6:,.0f} MB")
    rivals: dict[str, Callable[[], tuple[float, int]]] = {"wc -l": lambda: once(["wc", "-l", log])}
    if shape == "plain" and shutil.which("duckdb"):
        rivals["DuckDB"] = lambda: once(["duckdb", "-c", DUCKDB_QUERY.format(log)])
    if shape in ("zstd", "tenfold"):
        plain = shapes.make(folder, "plain")
        rivals["the plain log"] = lambda: once([sparktop, "report", plain, "--store", store], remove_first=store)
    if "EARLIER" in os.environ:
        rivals["earlier"] = lambda: once([os.environ["EARLIER"], "report", log, "--store", store], remove_first=store)
    rivals["import and report"] = lambda: once([sparktop, "report", log, "--store", store], remove_first=store)
    if shape in ("plain", "jobs") and "SPARK_HOME" in os.environ:
        rivals["History Server"] = lambda: history_server(os.environ["SPARK_HOME"], log)
    race(rivals)
    print(f"  store: {store.stat().st_size / 1e6:.1f} MB")
    print("  in a terminal:", console_times([sparktop, log, "--store", store]))
    keys = subprocess.run([build / "tests/every-key", store, "1", "1"], check=True, stdout=subprocess.PIPE, text=True)
    print("  every key:", keys.stdout.splitlines()[-1], flush=True)


def measure_fleet(build: Path, folder: Path) -> None:
    """2,000 stored runs: 20 nights of 100 jobs."""
    store = folder / "fleet.sqlite"
    with tempfile.TemporaryDirectory(dir=folder) as history:
        text = b"".join(line for part in shapes.read_seed("planted/missed-broadcast-before.zstd") for line in part)
        for run in range(0 if store.exists() else 2000):
            named = text.replace(b'"App Name":"', b'"App Name":"q%d night %d ' % (run % 100, run // 100))
            Path(history, str(run)).write_bytes(named.replace(b'"App ID":"', b'"App ID":"%d' % run))
        if not store.exists():
            subprocess.run([build / "sparktop", "import", history, "--store", store], check=True, capture_output=True)
    race({"fleet over 2,000 runs": lambda: once([build / "sparktop", "fleet", "--store", store])})


def measure_archive(build: Path, folder: Path) -> None:
    """A rolling folder in a .tar.gz, with its parts in reverse order."""
    lines = [line for part in shapes.read_seed(shapes.SPEED_SEED) for line in part]
    for parts in (300, 3000):
        archive = folder / f"parts-{parts}.tar.gz"
        with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
            for part in reversed(range(parts)):
                text = b"".join(lines[part * 13:(part + 1) * 13])
                entry = tarfile.TarInfo(f"eventlog_v2_app/events_{part + 1}_app")
                entry.size = len(text)
                tar.addfile(entry, io.BytesIO(text))
        race({f"{parts} parts": partial(once, [build / "sparktop", "report", archive, "--store", ":memory:"])})


if __name__ == "__main__":
    subprocess.run(["make", "-s", "-C", sys.argv[1], "sparktop", "tests/every-key"], check=True)
    others = {"fleet": measure_fleet, "archive": measure_archive}
    for name in sys.argv[3:] or [*shapes.SHAPES, *others]:
        others.get(name, partial(measure, shape=name))(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
