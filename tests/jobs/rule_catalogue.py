"""The runs behind tests/logs/rules, and those whose console output is excerpted in tests/logs/text."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from catalogue import ADVISORY, AQE, CLUSTER, HEAP, LOCAL, PARTITIONS, SPLIT, V4, V35, pair, step
from runner import TWO_HOSTS, Run

DRIVER = "spark.driver.memory"
SKEW_THRESHOLD = "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes"
KRYO = "org.apache.spark.serializer.KryoSerializer"

python = partial(Run, source="rule_workloads.py")
scala = partial(Run, source="JvmJobs.scala")

CROWDED = python("executor-shape-before", V35, "local-cluster[1,8,1024]", "order-archive", "order_archive",
                 {"years": 3}, {AQE: "false", PARTITIONS: "16", HEAP: "768m", "spark.memory.fraction": "0.4"})

RUNS = [
    *pair(scala("io-wait", V35, LOCAL, "price-conversion", "convertPrices", {"per_row": True}), per_row=False),
    *pair(scala("scheduler-delay", V35, CLUSTER, "segment-scores", "scoreSegments", {"broadcast": False}),
          broadcast=True),
    *pair(scala("java-serializer", V35, LOCAL, "order-regroup", "regroupOrders"), {"spark.serializer": KRYO}),
    *pair(python("aqe-off", V35, LOCAL, "weekly-ranks", "weekly_ranks", {}, {AQE: "false"}), {AQE: "true"}),
    *pair(python("aqe-missed", V35, LOCAL, "payment-digests", "account_digests", {},
                 {PARTITIONS: "16", ADVISORY: "4m", SPLIT: "8m", DRIVER: "2g"}), {SKEW_THRESHOLD: "8m"}),
    *pair(python("aqe-missed-repartition", V4, LOCAL, "customer-files", "customer_files", {"partitions": 1500}),
          partitions=None),
    *pair(python("weak-aggregation", V4, LOCAL, "order-totals", "order_totals", {"key": "order_id"}, {DRIVER: "2g"}),
          key="product_id"),
    *pair(python("weak-aggregation-distinct", V35, LOCAL, "daily-reach", "daily_reach", {"exact": True},
                 {DRIVER: "2g"}), exact=False),
    *pair(python("heavy-shuffle", V35, LOCAL, "instalment-audit", "instalment_audit", {"sample_first": False}),
          sample_first=True),
    *pair(python("large-broadcast", V35, LOCAL, "refund-notes", "refund_notes", {"hint": True}, {DRIVER: "4g"}),
          hint=False),
    *pair(python("join-explosion", V4, LOCAL, "order-pricing", "priced_orders", {"one_price": False}, {DRIVER: "2g"}),
          one_price=True),
    *pair(python("single-partition", V4, LOCAL, "running-totals", "running_totals", {"by_day": False},
                 {DRIVER: "2g"}), by_day=True),
    *pair(python("stream-lag", V35, LOCAL, "event-enrichment", "enrich_events", {"lookup_ms": 21}), lookup_ms=4),
    *pair(python("stream-lag-state", V4, LOCAL, "event-dedup", "unique_events", {"watermark": False},
                 {PARTITIONS: "2"}), watermark=True),
    Run("streaming-rerun", V4, LOCAL, "meter-readings", "meter_stream", {}, {PARTITIONS: "12"}),
    *pair(python("cache-evicted", V35, LOCAL, "amount-passes", "alternate_caches", {},
                 {DRIVER: "512m", SPLIT: "16m", "spark.eventLog.logBlockUpdates.enabled": "true"}), {DRIVER: "2g"}),
    python("executors-lost", V35, CLUSTER, "stock-check", "idle_loss"),
    python("notebook", V4, LOCAL, "pyspark-shell", "notebook"),
    *pair(python("large-partitions", V35, LOCAL, "order-archive", "order_archive", {"years": 12},
                 {PARTITIONS: "2"}), {PARTITIONS: "24"}),
    CROWDED,
    replace(step(CROWDED, "executor-shape-after", {HEAP: "8g"}), master="local-cluster[1,2,8192]"),
    *pair(scala("poor-locality", V35, TWO_HOSTS, "regional-totals", "regionalPasses", {},
                {"spark.locality.wait": "0s", "spark.executor.cores": "1", "spark.cores.max": "2"}),
          {"spark.locality.wait": "3s"}),
    python("text-spill", V35, LOCAL, "order-archive", "logged_spill", {},
           {AQE: "false", PARTITIONS: "2", DRIVER: "512m", "spark.memory.fraction": "0.4"}),
    Run("text-gc", V35, LOCAL, "order-features", "order_features", {"columnar": False},
        {SPLIT: "16m", DRIVER: "512m", "spark.memory.fraction": "0.95",
         "spark.driver.extraJavaOptions": "-Xlog:gc -XX:+UseSerialGC"}),
    python("text-missing-class", V4, LOCAL, "shop-import", "missing_driver"),
    python("text-missing-module", V35, LOCAL, "shop-pricing", "missing_module"),
    python("text-unpicklable", V35, LOCAL, "shop-locks", "unpicklable"),
    scala("text-not-serializable", V35, LOCAL, "price-conversion", "captureService"),
]
