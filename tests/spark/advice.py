"""Hold sparktop's advice to real Spark: spark-submit advice.py BUILD-FOLDER [MORE-LOGS...]

Spark accepts any key in silence, so only its own table of settings can show that one exists.
"""
from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession
from snippets import check_snippets

TESTS = Path(__file__).resolve().parent.parent
LOG_FOLDERS = ("planted", "rules", "cases", "accounts")
BUILD = Path(sys.argv[1]).resolve()
SPARK_HOME = Path(os.environ["SPARK_HOME"])


def output_of(*command: Any) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def is_read_outside_the_table(key: str) -> bool:
    """Then the class that reads it must hold its name, or for the network's settings the end of it."""
    module, reader, name = ("core", "scheduler/local/LocalSchedulerBackend", key)
    if key.startswith("spark.shuffle.io."):
        module, reader, name = ("network-common", "network/util/TransportConf", key[len("spark.shuffle."):])
    with zipfile.ZipFile(next(SPARK_HOME.glob(f"jars/spark-{module}_*"))) as jar:
        return name.encode() in jar.read(f"org/apache/spark/{reader}.class")


def check_settings(spark: Any) -> None:
    lines = output_of(BUILD / "tests/spark-settings", spark.version).splitlines()
    for key, default in (line.split("=", 1) for line in lines):
        entry = spark._jvm.org.apache.spark.internal.config.ConfigEntry.findEntry(key)
        assert entry or is_read_outside_the_table(key), f"Spark {spark.version} has no {key}"
        if entry and default and not entry.defaultValueString().startswith("<"):
            read = entry.valueConverter().apply
            assert read(default) == read(entry.defaultValueString()), f"the default of {key} is not {default}"
    print(f"{len(lines)} settings exist in Spark {spark.version}, with the defaults that sparktop assumes")


def main() -> None:
    spark = SparkSession.builder.config("spark.sql.shuffle.partitions", "2").getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    with tempfile.TemporaryDirectory() as scratch:
        logs = [log for folder in LOG_FOLDERS for log in sorted(TESTS.glob(f"logs/{folder}/*.zstd"))]
        logs += [Path(log) for log in sys.argv[2:]]
        check_snippets(spark, SPARK_HOME, BUILD / "sparktop", logs, Path(scratch))
        check_settings(spark)


main()
