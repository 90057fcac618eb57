"""Write a warehouse's input layer as Parquet."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from tqdm import tqdm

from survhouse.errors import SurvhouseError
from survhouse.overwriting import results_folder
from survhouse.settings.project import declared_by, model_names
from survhouse.settings.study import StudySettings
from survhouse.spark.ready_layer import FORMAT_VERSION
from survhouse.warehouse.connection import connect, read_settings
from survhouse.warehouse.lineage import require_current

_ORIGIN = "input_origin.parquet"
_SWITCHES = ("timeseries", "static", "icd", "radiology")


def inputs(
    dataset: str, out: str | Path, *, home: str | Path | None = None, study: str | None = None
) -> Path:
    """Write the input layer of a built warehouse to the folder `out`, one Parquet file per table."""
    with connect(dataset, home, study) as con:
        return write_layer(con, Path(out).expanduser())


def write_layer(con: duckdb.DuckDBPyConnection, out: Path) -> Path:
    if ("input_stays",) not in con.sql("show tables").fetchall():
        raise SurvhouseError("This warehouse holds only Spark's results. Build it without --engine spark.")
    if any(out.glob("input_*.parquet")) and not (out / _ORIGIN).is_file():
        raise SurvhouseError(
            f"{out} holds an input layer that survhouse did not write. Choose another folder."
        )
    require_current(con, model_names("inputs"))
    con.execute("set enable_progress_bar = false")
    with results_folder(out, "inputs", wait_seconds=60) as stage:
        for name in tqdm(model_names("inputs"), "Writing the input layer", delay=2, disable=None):
            try:
                con.table(name).write_parquet(str(stage / f"{name}.parquet"))
            except (duckdb.IOException, duckdb.InvalidInputException) as error:  # the latter is staging's own
                raise SurvhouseError(f"Cannot write {name} to {out}: {error}") from None
        con.from_arrow(pa.table({"origin": [json.dumps(_origin(con))]})).write_parquet(str(stage / _ORIGIN))
    return out


def _origin(con: duckdb.DuckDBPyConnection) -> dict[str, Any]:
    """What `ready_layer` needs to resolve settings as the data set's own target would."""
    staged = read_settings(con)
    declared = declared_by(staged["dataset"])
    rules = declared.get("settings", {})
    fixed = _fixed_by_staging(staged)
    defaults = fixed | {name: staged[name] for name in ("raw_dir", "radiology_dir", "files")}
    if staged["landmark_hours"] == [0]:  # the layer has no measurements
        defaults["landmark_hours"] = [0]
    allowed = {name: [value] for name, value in fixed.items()}
    if staged["split_by"] != "files":
        allowed["split_by"] = ["person", "hospital", "year_group"]
    changed = {name: rules.get(name, {}) | {"default": value} for name, value in defaults.items()}
    return {
        "format_version": FORMAT_VERSION,
        "dataset": staged["dataset"],
        "declared": declared | {"settings": rules | changed},
        "allowed": allowed,
        "raw_files": con.table("raw_files").to_arrow_table().to_pylist(),
    }


def _fixed_by_staging(staged: Mapping[str, Any]) -> dict[str, Any]:
    """The data set's own settings, and those of the project that left something out of the layer."""
    names = [name for name in staged if name not in StudySettings.model_fields and name != "dataset"]
    # Only custom's staging can tell whether the order of a patient's stays is known.
    switches = [*_SWITCHES, *(["first_stay_only"] if staged["dataset"] == "custom" else [])]
    names += ["unmapped_features", *(name for name in switches if not staged[name])]
    return {name: staged[name] for name in names}
