"""`survhouse train`: fit a model on an export, and predict its test rows."""

import shutil
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from survhouse.errors import SurvhouseError
from survhouse.models import catalogue
from survhouse.models.fitted import ARRAYS, DESCRIPTION, Fitted, Problem
from survhouse.models.protocol import FEW_EVENTS, Model
from survhouse.models.trained_on import PEOPLE, SKETCH, People, Sketch
from survhouse.overwriting import results_folder
from survhouse.predictions import FILE_NAME as PREDICTIONS
from survhouse.predictions import Predictions
from survhouse.provenance import Provenance, row_digests
from survhouse.tensors.load import Tensors, load
from survhouse.tensors.preprocessing import FILE_NAME as PREPROCESSING
from survhouse.tensors.preprocessing import Preprocessing

MODEL_FOLDER = "model"
RUN_FILES = (
    PREDICTIONS,
    PEOPLE,
    *(f"{MODEL_FOLDER}/{name}" for name in (DESCRIPTION, ARRAYS, PREPROCESSING, SKETCH)),
)


def train(
    tensors: str | Path | Tensors,
    out: str | Path,
    model: str | Model = catalogue.DEFAULT,
    settings: Mapping[str, Any] | None = None,
    *,
    seed: int = 0,
) -> Path:
    """Write `out/predictions.npz` and the saved model `out/model`, and return the path of the first.

    `model` is a name, `FILE.py:Class` or an object. `settings` holds its options, such as `loss`;
    `icd` or `radiology` set to false hides that input from it.
    """
    tensors = open_export(tensors)
    options, without = catalogue.split_settings(settings)
    problem = Problem.of(tensors, without, seed)
    made = catalogue.create(model, options)
    if not problem.val.can_stop_early:
        print(
            f"The validation rows have under {FEW_EVENTS} events, too few for early stopping.",
            file=sys.stderr,
        )
    out = Path(out).expanduser()
    with results_folder(out, "train", RUN_FILES) as stage:
        fitted = problem.fit(catalogue.name_of(model), made)
        write_run(fitted, fitted.predict(tensors.test), tensors, stage)
    print(
        f"Fitted {fitted.name} on {len(tensors.train):,} rows, and predicted {len(tensors.test):,} test rows "
        f"in {out / PREDICTIONS}"
    )
    if not fitted.can_be_saved:
        print("The model itself is not saved, since its `fit` returned more than arrays.", file=sys.stderr)
    return out / PREDICTIONS


def open_export(tensors: str | Path | Tensors) -> Tensors:
    tensors = tensors if isinstance(tensors, Tensors) else load(tensors)
    if not len(tensors.test):
        raise SurvhouseError(f"{tensors.path} has no test rows to predict. Raise the setting `test`.")
    return tensors


def write_run(fitted: Fitted, predictions: Predictions, tensors: Tensors, stage: Path) -> None:
    """The test rows' predictions, and the model with its preprocessing and whom it was trained on."""
    preprocessing = Preprocessing.load(tensors.path)
    origin = Provenance(
        fitted.made_for(preprocessing), fitted.describe(preprocessing), row_digests(tensors.test)
    )
    replace(predictions, provenance=origin).write(stage / PREDICTIONS)
    if fitted.can_be_saved:
        folder, seen = stage / MODEL_FOLDER, (tensors.train, tensors.val)  # validation rows shape a model too
        folder.mkdir()
        fitted.save(folder)
        shutil.copyfile(tensors.path / PREPROCESSING, folder / PREPROCESSING)
        Sketch.of(*seen).save(folder / SKETCH)
        People.of(*seen).save(stage / PEOPLE)
