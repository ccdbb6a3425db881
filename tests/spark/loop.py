"""Hold `sparktop run` and `sparktop tune` to real Spark: loop.py BUILD-FOLDER

SPARK_HOME names the Spark, and PYSPARK_PYTHON the Python that goes with it.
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
SPARK_HOME = Path(os.environ["SPARK_HOME"])
LOCALLY = ["--master", "local[2]", "--conf", "spark.ui.enabled=false"]
JOB = """
import sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate()
counts = spark.range(200000).selectExpr("id % 5000 AS k").groupBy("k").count()
counts.write.mode("overwrite").parquet("counts")
if "crash" in sys.argv:
    counts.select("missing").show()
spark.stop()
"""


def sparktop(scratch: Path, command: str, *words: Any) -> tuple[int, Any]:
    libraries = os.pathsep.join([str(SPARK_HOME / "python"), *map(str, SPARK_HOME.glob("python/lib/py4j*.zip"))])
    env = {**os.environ, "XDG_DATA_HOME": str(scratch), "SPARK_LOCAL_IP": "127.0.0.1", "PYTHONPATH": libraries}
    done = subprocess.run([SPARKTOP, command, "--format", "json", *words], cwd=scratch, env=env, stdout=subprocess.PIPE,
                          stdin=subprocess.DEVNULL, check=False)
    return done.returncode, json.loads(done.stdout)


def main(scratch: Path) -> None:
    (scratch / "job.py").write_text(JOB)
    status, report = sparktop(scratch, "run", "--", os.environ.get("PYSPARK_PYTHON", "python3"), "job.py", "crash")
    assert status == 1 and report["failure"]["kind"] == "query", report["failure"]

    (scratch / "own").mkdir()
    status, report = sparktop(scratch, "run", "--", SPARK_HOME / "bin/spark-sql", *LOCALLY, "--conf",
                              f"spark.eventLog.dir={scratch}/own", "-e", "SELECT count(*) FROM range(1000)")
    assert status == 0 and report["jobs"] and list((scratch / "own").iterdir()), report["headline"]

    status, result = sparktop(scratch, "tune", "--yes", "--runs", "2", "--", SPARK_HOME / "bin/spark-submit", *LOCALLY,
                              "--conf", "spark.sql.adaptive.enabled=false", "--conf",
                              "spark.sql.shuffle.partitions=1500", "job.py")
    first, second = result["trials"]
    assert status == 0 and second["kept"] and first["rows"] == second["rows"] == 5000, result
    print(f"run and tune work: {first['duration_ms']} ms became {second['duration_ms']} with {result['settings']}")


with tempfile.TemporaryDirectory() as folder:
    main(Path(folder))
