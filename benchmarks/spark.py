"""Time both engines, or put a small Spark cluster through a lost worker and a skewed stay.

    python benchmarks/spark.py times --scratch /tmp/bench --measurements 20_000_000 --eicu /data/eicu-demo
    python benchmarks/spark.py cluster --scratch /tmp/bench --measurements 2_000_000

The measurements are synthetic. The cluster listens on loopback only, and needs Linux or macOS.
"""

import argparse
import json
import os
import signal
import socket
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import duckdb
import numpy as np
import pyspark
import yaml
from timing import measure, survhouse_command

PER_STAY = 1000
HORIZON = "--set=max_horizon_hours=240"


def write_tables(folder: Path, n_measurements: int, skewed: bool = False) -> Path:
    """`custom` tables: five vital signs over each stay's first day. If skewed, one stay holds a tenth."""
    folder.mkdir(parents=True)
    n_stays = n_measurements // PER_STAY
    duckdb.sql(f"""
        select i as stay_id, i // 2 as patient_id, 30 + i % 300 as duration_hours, i % 3 // 2 as event,
            18 + i % 70 as age
        from range({n_stays}) as stays (i)
    """).write_parquet(str(folder / "stays.parquet"))
    duckdb.sql(f"""
        select
            case when {skewed} and i % 10 = 0 then 0 else i // {PER_STAY} end as stay_id,
            hash(i, 1) % 1440 / 60 as hours,
            ['heart_rate', 'sbp', 'dbp', 'spo2', 'resp_rate'][1 + (hash(i, 2) % 5)::integer] as feature,
            40 + hash(i, 3) % 420 / 10 as value
        from range({n_measurements}) as measurements (i)
    """).write_parquet(str(folder / "measurements.parquet"))
    return folder


def run_command(dataset: str, raw: Path, out: Path, *options: str) -> list[str]:
    return survhouse_command("run", dataset, "--raw", raw, "--out", out, *options)


def largest_difference(ours: Path, theirs: Path) -> float:
    """Between two exports' arrays. Ids and labels must be equal."""
    largest = 0.0
    for path in theirs.glob("*.npy"):
        a, b = np.load(ours / path.name), np.load(path)
        if a.shape != b.shape or (a.dtype.kind != "f" and not np.array_equal(a, b)):
            raise SystemExit(f"{path.name} differs between the engines")
        if a.dtype.kind == "f":
            largest = max(largest, float(np.abs(a - b).max(initial=0)))
    return largest


def times(scratch: Path, n_measurements: int, eicu: Path | None) -> None:
    """Each time is one whole command from nothing: staging, build and export."""
    cases = [("eicu", eicu, [])] if eicu else []
    cases.append(("custom", write_tables(scratch / "raw", n_measurements), [HORIZON]))
    for dataset, raw, options in cases:
        for engine in ("duckdb", "spark"):
            folder = scratch / dataset / engine
            command = run_command(dataset, raw, folder / "out", f"--engine={engine}", *options)
            print(dataset, engine, measure(command, {"SURVHOUSE_HOME": str(folder / "home")}), flush=True)
        outs = (scratch / dataset / engine / "out" for engine in ("spark", "duckdb"))
        print(dataset, "largest difference:", largest_difference(*outs))


def cluster(scratch: Path, n_measurements: int) -> None:
    raw = write_tables(scratch / "raw", n_measurements, skewed=True)
    os.environ.update(SURVHOUSE_HOME=str(scratch / "home"), SPARK_LOCAL_IP="127.0.0.1")
    os.environ.update(SPARK_HOME=pyspark.__path__[0], SPARK_MASTER_OPTS="-Dspark.master.rest.enabled=false")
    subprocess.run(run_command("custom", raw, scratch / "duckdb", HORIZON), check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, log = f"spark://127.0.0.1:{port}", scratch / "events"
    log.mkdir()
    _write_profile(scratch, url, log)
    with ExitStack() as stack:
        _start(stack, "master.Master", "--port", str(port))
        size = ("--cores", "1", "--memory", "1g")
        workers = [
            _start(stack, "worker.Worker", *size, "--work-dir", f"{scratch}/w{i}", url) for i in (1, 2)
        ]
        options = (HORIZON, "--engine=spark", f"--profiles-dir={scratch}")
        build = subprocess.Popen(run_command("custom", raw, scratch / "spark", *options))
        # Early in the pass over the measurements, when a worker holds shuffle files that are still needed.
        while build.poll() is None and sum(map(_rows_in, _tasks(log))) < n_measurements / 5:
            time.sleep(0.2)
        _kill(workers[0])
        if build.wait():
            raise SystemExit("The build failed")
    print("largest difference:", largest_difference(scratch / "spark", scratch / "duckdb"))
    _describe(log)


def _write_profile(scratch: Path, url: str, log: Path) -> None:
    parameters = {
        "spark.master": url,
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.log.level": "OFF",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": "2",
        "spark.sql.catalogImplementation": "in-memory",
        "spark.sql.warehouse.dir": str(scratch / "tables"),
        # Small partitions, so that small data is divided as large data would be.
        "spark.sql.shuffle.partitions": "8",
        "spark.sql.files.maxPartitionBytes": "512k",
        "spark.sql.files.openCostInBytes": "32k",
        "spark.sql.adaptive.coalescePartitions.minPartitionSize": "256k",
        "spark.sql.adaptive.advisoryPartitionSizeInBytes": "256k",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(log),
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
        "spark.eventLog.buffer.kb": "1",
    }
    target = {"type": "spark", "method": "session", "host": "localhost", "schema": "trial", "threads": 3}
    profile = {"survhouse": {"outputs": {"spark": target | {"server_side_parameters": parameters}}}}
    (scratch / "profiles.yml").write_text(yaml.safe_dump(profile))


def _start(stack: ExitStack, name: str, *options: str) -> subprocess.Popen:
    program = [f"{pyspark.__path__[0]}/bin/spark-class", f"org.apache.spark.deploy.{name}"]
    words = [*program, "--host", "127.0.0.1", "--webui-port", "0", *options]
    process = subprocess.Popen(words, start_new_session=True, stderr=subprocess.DEVNULL)
    stack.callback(_kill, process)
    return process


def _kill(process: subprocess.Popen) -> None:
    """With its executor, as when a machine is lost."""
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _events(log: Path, kind: str) -> Iterator[dict]:
    for path in log.glob("app-*"):
        for line in path.read_text().splitlines():
            if kind in line[:100]:
                with suppress(json.JSONDecodeError):  # the last line may be half written
                    yield json.loads(line)


def _tasks(log: Path) -> list[dict]:
    return [task for task in _events(log, "TaskEnd") if task["Task End Reason"]["Reason"] == "Success"]


def _rows_in(task: dict) -> int:
    metrics = task["Task Metrics"]
    return metrics["Input Metrics"]["Records Read"] + metrics["Shuffle Read Metrics"]["Total Records Read"]


def _describe(log: Path) -> None:
    print("executors lost:", len(list(_events(log, "ExecutorRemoved"))))
    print("tasks failed or redone:", len(list(_events(log, "TaskEnd"))) - len(_tasks(log)))
    plans = [
        plan["physicalPlanDescription"]
        for kind in ("SQLExecutionStart", "SQLAdaptiveExecutionUpdate")
        for plan in _events(log, kind)
    ]
    scans = [plan for plan in plans if "input_measurements.parquet" in plan or "superseded_seconds#" in plan]
    gathers = [plan for plan in scans if "SinglePartition" in plan]
    print(f"plans that read the measurements: {len(scans)}; with a single partition: {len(gathers)}")
    stages = defaultdict(list)
    for task in _tasks(log):
        stages[task["Stage ID"]].append(_rows_in(task))
    for stage, sizes in sorted(stages.items(), key=lambda item: -max(item[1]))[:5]:
        print(f"stage {stage}: {len(sizes)} tasks read {sum(sizes):,} rows, at most {max(sizes):,} each")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("trial", choices=["times", "cluster"])
    parser.add_argument("--scratch", type=Path, required=True, help="a new folder")
    parser.add_argument("--measurements", type=int, default=2_000_000)
    parser.add_argument("--eicu", type=Path, help="also time these eICU files")
    args = parser.parse_args()
    if args.trial == "times":
        times(args.scratch.resolve(), args.measurements, args.eicu)
    else:
        cluster(args.scratch.resolve(), args.measurements)
