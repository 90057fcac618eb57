"""Apply fitted preprocessing to the rows of another warehouse."""

from pathlib import Path
from typing import Any

import numpy as np

from survhouse.errors import SurvhouseError
from survhouse.tensors.fitting import task_of
from survhouse.tensors.load import SPLITS, Split
from survhouse.tensors.preprocessing import Applied, Preprocessing
from survhouse.tensors.rows import Rows, open_rows
from survhouse.tensors.transform import Transform, embedded_reports
from survhouse.warehouse.connection import connect


def apply(fitted: Preprocessing, dataset: str, split: str | None, home: str | Path | None) -> Applied:
    if split is not None and split not in SPLITS:
        raise SurvhouseError(f"split must be one of {', '.join(SPLITS)}, not {split!r}.")
    with connect(dataset, home) as con, open_rows(con, [split] if split else SPLITS) as rows:
        _require_same_task(fitted, rows, dataset)
        with embedded_reports(rows, fitted.settings, home, wanted=fitted.embedding is not None) as reports:
            if reports and reports.embedding != fitted.embedding:
                raise SurvhouseError(
                    f"{fitted.settings.radiology_model} is not the encoder that embedded the training "
                    "reports: its files have changed. Restore them, or export and train again."
                )
            transform = Transform(fitted, rows, reports)
            n_rows = sum(piece.n_rows for piece in rows.pieces)
            arrays: dict[str, Any] = {
                name: np.empty((n_rows, *shape), np.float32) for name, shape in transform.shapes.items()
            }
            start = 0
            for piece in rows.pieces:
                for name, values in transform(piece).items():
                    arrays[name][start : start + piece.n_rows] = values
                start += piece.n_rows
        labels = rows.labels(split)
    labels["groups"] = {name: values for name, values in labels["groups"].items() if values.any()}
    result = Split(**arrays, **labels)
    return Applied(result, _absent(fitted, result), rows.settings)


def _require_same_task(fitted: Preprocessing, rows: Rows, dataset: str) -> None:
    for name, value in task_of(rows).items():
        if value != fitted.task[name]:
            raise SurvhouseError(
                f"The preprocessing was fitted with {name} = {fitted.task[name]}, but the {dataset} "
                f"warehouse has {value}. Build that warehouse again with the same outcome and windows."
            )
    for column in fitted.columns:
        unit = rows.units.get((column.kind, column.feature))
        if unit and column.unit and unit != column.unit:
            raise SurvhouseError(
                f"{column.feature} was fitted in {column.unit}, but the {dataset} warehouse has it in "
                f"{unit}. Convert it there, or leave it out with the setting `features`."
            )


def _absent(fitted: Preprocessing, rows: Split) -> list[str]:
    seen = rows.mask.max(axis=(0, 1), initial=0)
    absent = [column.feature for column, found in zip(fitted.columns, seen, strict=True) if not found]
    others = {"diagnoses": rows.icd, "radiology": rows.rad_mask}
    absent += [name for name, values in others.items() if values is not None and not values.any()]
    return list(dict.fromkeys(absent))
