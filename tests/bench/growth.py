"""Hold `sparktop whatif --data 10` to real runs at two sizes: growth.py BUILD FOLDER [JOB...]

SPARK_HOME names the Spark. The data and the logs are made once, in FOLDER. It runs TPC-H, and each JOB: a PySpark
script that makes its input when given `DIR data`, and does its work when given `DIR before`.
"""
from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SPARKTOP, FOLDER = Path(sys.argv[1]).resolve() / "sparktop", Path(sys.argv[2]).resolve()
TPCH_QUERIES = ["3 10 12 14 21", "1 5 6 9 18", "2 4 7 13 19"]
TPCH_SCALES = ["0.1", "1"]


def submit(log: Path | None, *words: Any) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        settings = ["ui.enabled=false", "eventLog.enabled=true", f"eventLog.dir={scratch}", "eventLog.compress=true",
                    "eventLog.rolling.enabled=false"]
        flags = [word for setting in settings for word in ("--conf", f"spark.{setting}")]
        command = [f"{os.environ['SPARK_HOME']}/bin/spark-submit", "--master", "local[2]", "--driver-memory", "2g"]
        subprocess.run([*command, *flags, *words], cwd=scratch, check=True, capture_output=True,
                       env={**os.environ, "SPARK_LOCAL_IP": "127.0.0.1"})
        if log:
            shutil.move(next(Path(scratch).glob("local-*")), log)


def case_log(job: Path, divisor: int) -> Path:
    """Every number of six digits or more in a job is a count of rows or of keys."""
    log = FOLDER / f"{job.stem}-{divisor}.log"
    if not log.exists():
        with tempfile.TemporaryDirectory() as root:
            scaled = Path(root) / job.name
            scaled.write_text(re.sub(r"\b\d(_?\d){5,}\b", lambda n: str(int(n[0]) // divisor), job.read_text()))
            submit(None, scaled, root, "data")
            submit(log, scaled, root, "before")
    return log


def tpch_log(queries: str, scale: str) -> Path:
    log, tables = FOLDER / f"tpch-{queries.replace(' ', '-')}-{scale}.log", FOLDER / f"tpch-{scale}"
    if not log.exists() and not tables.exists():
        subprocess.run([sys.executable, str(HERE / "tpch.py"), "make", str(tables), scale], check=True)
    if not log.exists():
        submit(log, HERE / "tpch.py", "run", tables, *queries.split())
    return log


def whatif(log: Path) -> Any:
    return json.loads(subprocess.check_output([SPARKTOP, "whatif", log, "--data", "10", "--store", ":memory:",
                                               "--format", "json"]))


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    pairs = {job.stem: [case_log(job, 10), case_log(job, 1)] for job in (Path(word).resolve() for word in sys.argv[3:])}
    pairs |= {f"TPC-H {queries}": [tpch_log(queries, scale) for scale in TPCH_SCALES] for queries in TPCH_QUERIES}
    for name, (small, large) in pairs.items():
        answer, real_ms = whatif(small), whatif(large)["duration_ms"]
        print(f"| {name} | {answer['duration_ms'] / 1000:.1f} s | {answer['predicted_ms'] / 1000:.1f} s "
              f"| {real_ms / 1000:.1f} s | {answer['predicted_ms'] / real_ms - 1:+.0%} |")


main()
