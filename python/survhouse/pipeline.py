"""From raw files to tensors in one call."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from threading import Thread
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
    # The export's libraries are slow to import, and this process is idle while dbt starts.
    Thread(target=import_module, args=["survhouse.exporting"]).start()
    if engine == "spark":
        build_on_spark(
            dataset,
            raw,
            chosen.sql,
            inputs=inputs,
            profiles_dir=profiles_dir,
            home=home,
            full_refresh=full_refresh,
        )
    elif engine != "duckdb":
        raise SurvhouseError(f"Unknown engine {engine!r}. Choose duckdb or spark.")
    elif inputs or profiles_dir:
        raise SurvhouseError("--inputs and --profiles-dir are for Spark. Add --engine spark.")
    else:
        build(dataset, raw, chosen.sql, home=home, full_refresh=full_refresh)
    from survhouse.exporting import export

    return export(
        dataset, out, chosen.export, home=home, study=chosen.sql.get("study"), file_names=chosen.file_names
    )
