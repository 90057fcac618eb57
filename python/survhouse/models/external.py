"""`survhouse predict`: apply a saved model to another warehouse."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from survhouse.errors import SurvhouseError
from survhouse.models.fitted import DESCRIPTION, Fitted, Layout
from survhouse.models.protocol import Model
from survhouse.models.training import MODEL_FOLDER, PREDICTIONS, stage_predictions
from survhouse.outputs import claimed_folder, commit, finish_commit
from survhouse.tensors.preprocessing import Preprocessing

ABSENT = "absent_features.json"


def predict(
    saved: str | Path,
    dataset: str,
    out: str | Path,
    *,
    split: str = "test",
    home: str | Path | None = None,
    model: str | Model | None = None,
) -> Path:
    """Predict one split of a warehouse, or `all`, and return the path of `out/predictions.npz`.

    `saved` is the `out` of `train`, and `home` the folder of warehouses. `model` is only for a model of
    your own.
    """
    folder = _model_folder(Path(saved).expanduser())
    if (Path(out).expanduser() / MODEL_FOLDER / DESCRIPTION).exists():
        raise SurvhouseError(f"{out} holds a trained model's own predictions. Choose another folder.")
    fitted, preprocessing = Fitted.load(folder, model), Preprocessing.load(folder)
    if "icd" in fitted.layout.without:
        preprocessing = replace(preprocessing, icd_codes=None)
    if "radiology" in fitted.layout.without:
        preprocessing = replace(preprocessing, embedding=None)
    applied = preprocessing.apply(dataset, None if split == "all" else split, home=home)
    _require_same_clock(fitted.layout, applied.settings, dataset)
    if not len(applied.rows):
        raise SurvhouseError(f"The {dataset} warehouse has no {split} rows. Choose another --split.")
    unmatched = applied.unmatched
    if preprocessing.columns and not applied.rows.mask.any():
        raise SurvhouseError(
            f"The {dataset} warehouse has none of the model's features. Give its features the same names."
        )
    with claimed_folder(out) as (out, stage):
        stage_predictions(fitted.predict(applied.rows), stage)
        (stage / ABSENT).write_text(json.dumps(applied.absent + unmatched, indent=1) + "\n")
        commit(out)
    print(f"Predicted {len(applied.rows):,} rows of {dataset} with {fitted.name} in {out / PREDICTIONS}")
    if applied.absent:
        print(f"Absent from {dataset}, and so masked: {', '.join(applied.absent)}")
    if unmatched:
        print(f"With none of the model's categories in {dataset}, and so masked: {', '.join(unmatched)}")
    return out / PREDICTIONS


def _model_folder(saved: Path) -> Path:
    finish_commit(saved)
    for folder in (saved / MODEL_FOLDER, saved):
        if (folder / DESCRIPTION).is_file():
            return folder
    raise SurvhouseError(f"{saved} holds no saved model. Give the --out folder of `survhouse train`.")


def _require_same_clock(layout: Layout, settings: dict[str, Any], dataset: str) -> None:
    """The preprocessing has already compared the outcome, horizon and windows."""
    if settings["require_at_risk"] != layout.require_at_risk:
        raise SurvhouseError(
            f"The model was fitted with require_at_risk = {str(layout.require_at_risk).lower()}, and the "
            f"{dataset} warehouse was not. Build it again with the same setting."
        )
    if unseen := set(settings["landmark_hours"]) - set(layout.landmarks):
        raise SurvhouseError(
            f"The model was fitted with landmark_hours = {[int(hours) for hours in layout.landmarks]}, "
            f"but the {dataset} warehouse has {min(unseen)}. Build it again with the model's landmarks."
        )
