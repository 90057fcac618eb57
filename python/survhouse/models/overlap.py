"""Which rows of a warehouse are of people whom a saved model was trained on, by its best record."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from survhouse.errors import SurvhouseError
from survhouse.models.fitted import Fitted
from survhouse.models.trained_on import PEOPLE, SKETCH, People, Sketch
from survhouse.models.training import MODEL_FOLDER
from survhouse.predictions import FILE_NAME, TOLERANCE, Predictions
from survhouse.tensors.load import Split

_NEARLY_ALL = 0.9


def seen_by(folder: Path, fitted: Fitted, rows: Split, every_row: Callable[[], Split]) -> np.ndarray | None:
    """(N,) whether the model in `folder` was trained on each row's patient, or None if nothing can tell."""
    run = folder.resolve().parent if folder.resolve().name == MODEL_FOLDER else folder
    if (run / PEOPLE).is_file():
        return People.load(run / PEOPLE).among(rows)
    if (folder / SKETCH).is_file():
        if Sketch.load(folder / SKETCH).recognises(rows):
            raise SurvhouseError(
                f"The model was trained on some of these rows, and {folder} cannot say which, as it holds no "
                f"ids. Give the whole --out folder of `survhouse train`, with its {PEOPLE}."
            )
        return np.zeros(len(rows), bool)
    if (run / FILE_NAME).is_file():
        held_out = _held_out_here(fitted, Predictions.load(run / FILE_NAME), every_row())
        return None if held_out is None else ~np.isin(rows.patient_ids, held_out)
    return None


def some_rows(rows: Split, chosen: np.ndarray) -> Split:
    if chosen.all():
        return rows
    arrays = {name: value[chosen] for name, value in vars(rows).items() if isinstance(value, np.ndarray)}
    return replace(rows, **arrays, groups={name: values[chosen] for name, values in rows.groups.items()})


def _held_out_here(fitted: Fitted, tested: Predictions, rows: Split) -> np.ndarray | None:
    """The test patients of a model of the first release, if this is the warehouse that it came from.

    It is, if their stays get the same curves again. They are then the only people known to be new to it.
    """
    places = tested.rows_for(rows.stay_ids, rows.landmarks)
    rows, earlier = some_rows(rows, places >= 0), tested.cif[places[places >= 0]]
    if len(np.unique(earlier[..., -1], axis=0)) <= len(fitted.layout.landmarks):
        return None  # curves that do not differ between people show nothing
    is_same = np.abs(fitted.predict(rows).cif - earlier).max(axis=(1, 2)) < TOLERANCE
    return rows.patient_ids if is_same.mean() > _NEARLY_ALL else None
