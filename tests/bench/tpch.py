"""The TPC-H workload of tune.py and growth.py. The benchmark is the Transaction Processing Performance Council's.

    python tpch.py make FOLDER SCALE            needs DuckDB's Python package, built with its tpch extension
    spark-submit tpch.py run FOLDER QUERY...
"""
from __future__ import annotations

import sys
from pathlib import Path

TABLES = ("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier")


def make(folder: Path, scale: str) -> None:
    import duckdb

    for part in ("queries", *(f"tables/{name}" for name in TABLES)):
        Path(folder, part).mkdir(parents=True)
    duckdb.sql(f"CALL dbgen(sf={float(scale)})")
    for name in TABLES:
        duckdb.sql(f"COPY {name} TO '{folder}/tables/{name}/all.parquet' (COMPRESSION snappy)")
    for query in duckdb.sql("FROM tpch_queries()").fetchall():
        Path(folder, f"queries/{query[0]}.sql").write_text(query[1])


def run(folder: Path, *queries: str) -> None:
    from pyspark.sql import SparkSession

    with SparkSession.builder.appName("tpch").getOrCreate() as session:
        for name in TABLES:
            session.read.parquet(f"{folder}/tables/{name}").createTempView(name)
        for query in queries:
            session.sparkContext.setJobDescription(f"TPC-H {query}")
            statement = Path(folder, f"queries/{query}.sql").read_text()
            session.sql(statement).write.parquet(f"{folder}/results/{query}", mode="overwrite")


if __name__ == "__main__":
    (make if sys.argv[1] == "make" else run)(Path(sys.argv[2]).resolve(), *sys.argv[3:])
