"""Plant a regression in a series of real runs, and have `sparktop fleet` find it: regression.py BUILD-FOLDER

SPARK_HOME names the Spark.
"""
from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SPARKTOP = Path(sys.argv[1]).resolve() / "sparktop"
PLAIN_RUNS, SLOW_RUNS = 7, 2
JOB = """
import sys
from pyspark.sql import SparkSession

spark = SparkSession.builder.appName(f"daily-clicks-2026-03-{sys.argv[1]}").getOrCreate()
clicks = spark.range(3_000_000).selectExpr("id % 50000 AS page", "id % 7 AS ms")
clicks.groupBy("page").sum("ms").write.format("noop").mode("overwrite").save()
spark.stop()
"""


def run(scratch: Path, day: int, *settings: str) -> None:
    flags = [word for setting in ("ui.enabled=false", "eventLog.enabled=true", f"eventLog.dir={scratch}/history",
                                  *settings) for word in ("--conf", f"spark.{setting}")]
    subprocess.run([f"{os.environ['SPARK_HOME']}/bin/spark-submit", "--master", "local[2]", *flags, "job.py",
                    f"{day:02}"], cwd=scratch, env={**os.environ, "SPARK_LOCAL_IP": "127.0.0.1"}, check=True,
                   capture_output=True)


def the_job(scratch: Path) -> Any:
    answer = subprocess.check_output([SPARKTOP, "fleet", "history", "--store", "store", "--format", "json"],
                                     cwd=scratch)
    [job] = json.loads(answer)["jobs"]
    return job


def main(scratch: Path) -> None:
    (scratch / "history").mkdir()
    (scratch / "job.py").write_text(JOB)
    for day in range(1, PLAIN_RUNS + 1):
        run(scratch, day)
        assert the_job(scratch)["since_run"] is None, the_job(scratch)
    for day in range(PLAIN_RUNS + 1, PLAIN_RUNS + SLOW_RUNS + 1):
        run(scratch, day, "sql.adaptive.enabled=false", "sql.shuffle.partitions=2000")
    job = the_job(scratch)
    assert job["since_run"] == PLAIN_RUNS + 1 and "spark.sql.shuffle.partitions" in job["changed"], job
    print(f"{PLAIN_RUNS} plain runs raise nothing, and the regression is found at run {job['since_run']}")


with tempfile.TemporaryDirectory() as folder:
    main(Path(folder))
