"""Hold the Spark job for a whole history folder to `sparktop fleet`: fleet.py BUILD-FOLDER [LOG...]

SPARK_HOME names the Spark. Any further logs, such as a very large one, join the folder.
"""
from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SPARKTOP = Path(sys.argv[1]).resolve() / "sparktop"
TOP = Path(__file__).resolve().parents[2]
LOGS = TOP / "tests/logs"


def submit(scratch: Path) -> str:
    command: list[Any] = [Path(os.environ["SPARK_HOME"]) / "bin/spark-submit", "--master", "local-cluster[2,1,1024]",
                          "--conf", "spark.ui.enabled=false", TOP / "src/fleet/fleet.py", "history", "table",
                          "--sparktop", SPARKTOP]
    env = {**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "127.0.0.1"}
    done = subprocess.run(command, cwd=scratch, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def ranking(folder: Path) -> list[Any]:
    answer = subprocess.check_output([SPARKTOP, "fleet", folder, "--store", ":memory:", "--format", "json"])
    return [[job[key] for key in ("name", "runs", "core_ms", "saving_core_ms", "rule")]
            for job in json.loads(answer)["jobs"]]


def main(scratch: Path) -> None:
    history = scratch / "history"
    shutil.copytree(next(LOGS.glob("codecs/eventlog_v2_*")), history / "2026/eventlog_v2_app")
    for log in LOGS.glob("planted/s*-before.zstd"):
        shutil.copy(log, history)
    (history / "plain").write_bytes(subprocess.check_output(["zstd", "-dcq", LOGS / "planted/tour-0.zstd"]))
    whole = subprocess.check_output(["zstd", "-dcq", LOGS / "planted/recompute-before.zstd"])
    (history / "cut-short").write_bytes(whole[:len(whole) // 2])
    (history / "app-ruined.zstd").write_bytes((LOGS / "planted/tour-1.zstd").read_bytes()[:40])
    for extra in sys.argv[2:]:
        (history / Path(extra).name).symlink_to(Path(extra).resolve())
    submit(scratch)
    assert ranking(scratch / "table") == ranking(history) and len(ranking(history)) >= 7

    shutil.copy(LOGS / "planted/cartesian-before.zstd", history)
    said = submit(scratch)
    assert "Read 2 of" in said, said  # the new log, and the ruined one again
    assert ranking(scratch / "table") == ranking(history)
    print(f"the Spark job ranks {len(ranking(history))} jobs as sparktop fleet does")


with tempfile.TemporaryDirectory() as folder:
    main(Path(folder))
