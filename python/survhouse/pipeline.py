"""From raw files to tensors in one call."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from survhouse.errors import SurvhouseError
from survhouse.settings.config import gather
from survhouse.spark.build import build_on_spark
from survhouse.tensors.load import Tensors
from survhouse.warehouse.build import build


def run(
    dataset: str,
    raw: str | Path | None = None,
    out: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    preset: str | None = None,
    config: str | Path | None = None,
    home: str | Path | None = None,
    full_refresh: bool = False,
    engine: str = "duckdb",
    inputs: str | Path | None = None,
    profiles_dir: str | Path | None = None,
) -> Tensors:
    """Check the raw files, build the warehouse and export it. `settings` may be SQL's and the export's.

    The engine `spark` can start from `inputs`, a ready input layer, and connect as `profiles_dir` says.
    """
    chosen = gather(dataset, settings, preset, config)
    out = out or chosen.out
    if not out:
        raise SurvhouseError("Name the folder for the tensors with --out.")
    if engine not in ("duckdb", "spark"):
        raise SurvhouseError(f"Unknown engine {engine!r}. Choose duckdb or spark.")
    if engine == "duckdb" and (inputs or profiles_dir):
        raise SurvhouseError("--inputs and --profiles-dir are for Spark. Add --engine spark.")
    on_spark = partial(build_on_spark, inputs=inputs, profiles_dir=profiles_dir)
    with ThreadPoolExecutor(1) as idle:
        # The export's libraries are slow to import, and this process only waits for dbt.
        exporting = idle.submit(import_module, "survhouse.exporting")
        (on_spark if engine == "spark" else build)(
            dataset, raw, chosen.sql, home=home, full_refresh=full_refresh
        )
    return exporting.result().export(
        dataset, out, chosen.export, home=home, study=chosen.sql.get("study"), file_names=chosen.file_names
    )
