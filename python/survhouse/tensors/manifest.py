"""Describe an export, fully enough that a report needs nothing else."""

import platform
from importlib.metadata import version
from typing import Any

import numpy as np

from survhouse.tensors.checks import Tally
from survhouse.tensors.fitting import Dropped
from survhouse.tensors.load import FORMAT_VERSION
from survhouse.tensors.preprocessing import Preprocessing
from survhouse.tensors.reader import WarehouseReader

_TABLES = {
    "attrition": "select landmark_hours, step, reason, excluded::bigint as excluded, "
    "remaining::bigint as remaining from attrition",
    "dropped_values": "select landmark_hours, feature, reason, n_values::bigint as n_values "
    "from dropped_values",
    "anomalies": "select anomaly, stays::bigint as stays from anomalies",
    "inputs": "select source, path, bytes, modified_ns, sha256 from raw_files",
}
_FEATURE_FIELDS = ("name", "kind", "unit", "mean", "scale", "feature", "category")


def describe(
    dataset: str,
    reader: WarehouseReader,
    fitted: Preprocessing,
    dropped: Dropped,
    labels: dict[str, dict[str, Any]],
    tallies: dict[str, Tally],
) -> dict[str, Any]:
    """The manifest, less its list of files."""
    packages = ("survhouse", "duckdb", "numpy", "scikit-learn")
    return {
        "format_version": FORMAT_VERSION,
        "dataset": dataset,
        "settings": reader.settings | fitted.settings.model_dump(),
        "causes": {str(code): name for code, name in reader.causes.items()},
        "caveats": _caveats(reader),
        "splits": {split: _statistics(reader, fitted, labels[split], tallies[split]) for split in labels},
        "features": [{name: getattr(column, name) for name in _FEATURE_FIELDS} for column in fitted.columns],
        "dropped_features": dropped,
        "icd_codes": fitted.icd_codes or [],
        "embedding": fitted.embedding,
        **{name: _records(reader, query) for name, query in _TABLES.items()},
        "versions": {"python": platform.python_version(), **{name: version(name) for name in packages}},
    }


def _records(reader: WarehouseReader, query: str) -> list[dict[str, Any]]:
    table = reader.con.sql(f"{query} order by all")
    return [dict(zip(table.columns, row, strict=True)) for row in table.fetchall()]


def _statistics(
    reader: WarehouseReader, fitted: Preprocessing, labels: dict[str, Any], tally: Tally
) -> dict[str, Any]:
    durations = labels["durations"]
    is_dynamic = np.array([column.kind == "dynamic" for column in fitted.columns], bool)

    def missing_share(observed: np.ndarray) -> float | None:
        n_cells = len(durations) * reader.n_windows * len(observed)
        return float(1 - observed.sum() / n_cells) if n_cells else None

    return {
        "rows": len(durations),
        "stays": len(set(labels["stay_ids"].tolist())),
        "patients": len(set(labels["patient_ids"].tolist())),
        "events": np.bincount(labels["events"], minlength=len(reader.causes) + 1).tolist(),
        "duration_quartiles": np.quantile(durations, [0.25, 0.5, 0.75]).tolist() if len(durations) else None,
        "missing_dynamic": missing_share(tally.observed[is_dynamic]),
        "missing_static": missing_share(tally.observed[~is_dynamic]),
        "rows_with_diagnoses": tally.rows_with.get("icd"),
        "rows_with_reports": tally.rows_with.get("rad_mask"),
    }


def _caveats(reader: WarehouseReader) -> list[str]:
    """What turning `require_at_risk` off lets a model see."""
    if reader.settings["require_at_risk"]:
        return []
    [(n_early, n_rows, first_landmark)] = reader.con.sql(
        "select count_if(duration_hours <= landmark_hours), count(*), min(landmark_hours) from export_rows"
    ).fetchall()
    caveats = [
        "require_at_risk is off, so a row is kept even if its outcome came at or before the landmark "
        f"({n_early / n_rows:.1%} of rows). Measurements stop when a stay ends, so the mask shows a model "
        "when that happened, and scores will flatter it."
    ]
    if (min_stay := reader.settings.get("min_stay_hours") or 0) > first_landmark:
        caveats.append(
            f"min_stay_hours ({min_stay:g}) is past the landmark at {first_landmark} h, so the cohort is "
            "selected on the future: a model can count on every stay lasting that long."
        )
    return caveats
