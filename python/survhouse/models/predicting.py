"""`survhouse predict`: apply a saved model to another warehouse."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from survhouse.errors import SurvhouseError
from survhouse.models.fitted import DESCRIPTION, Fitted
from survhouse.models.overlap import seen_by, some_rows
from survhouse.models.protocol import Model
from survhouse.models.training import MODEL_FOLDER
from survhouse.outputs import finish_commit
from survhouse.overwriting import results_folder
from survhouse.predictions import FILE_NAME as PREDICTIONS
from survhouse.provenance import Provenance, require_same_task, row_digests, task_of
from survhouse.tensors.preprocessing import Applied, Preprocessing

ABSENT = "absent_features.json"


def predict(
    saved: str | Path,
    dataset: str,
    out: str | Path,
    *,
    split: str = "test",
    home: str | Path | None = None,
    study: str | None = None,
    model: str | Model | None = None,
) -> Path:
    """Predict one split of a warehouse, or `all`, and return the path of `out/predictions.npz`.

    `saved` is the `out` of `train`, and `home` the folder of warehouses. `model` is only for a model of
    your own. People whom the model was trained on are left out.
    """
    folder = _model_folder(Path(saved).expanduser())
    fitted, preprocessing = Fitted.load(folder, model), Preprocessing.load(folder)
    if "icd" in fitted.layout.without:
        preprocessing = replace(preprocessing, icd_codes=None)
    if "radiology" in fitted.layout.without:
        preprocessing = replace(preprocessing, embedding=None)

    def read(split: str) -> Applied:
        return preprocessing.apply(dataset, None if split == "all" else split, home=home, study=study)

    applied = read(split)
    task = task_of(applied.settings, preprocessing.task["causes"])  # `apply` has compared the causes
    remedy = "Build it again with the model's settings."
    require_same_task(
        f"The model in {saved}", fitted.made_for(preprocessing), f"the {dataset} warehouse", task, remedy
    )
    if not len(applied.rows):
        raise SurvhouseError(f"The {dataset} warehouse has no {split} rows. Choose another --split.")
    unmatched = applied.unmatched
    if preprocessing.columns and not applied.rows.mask.any():
        raise SurvhouseError(
            f"The {dataset} warehouse has none of the model's features. Give its features the same names."
        )
    seen = seen_by(folder, fitted, applied.rows, lambda: applied.rows if split == "all" else read("all").rows)
    unchecked = seen is None
    seen = np.zeros(len(applied.rows), bool) if seen is None else seen
    if seen.all():
        raise SurvhouseError(
            f"The model was trained on everyone in the {split} split of {dataset}. "
            f"Choose another --split. If other people have the same ids, use a copy of {folder} alone."
        )
    rows, absent, out = some_rows(applied.rows, ~seen), applied.absent + unmatched, Path(out).expanduser()
    origin = Provenance(
        task,
        fitted.describe(preprocessing, absent) | ({"may_have_seen": True} if unchecked else {}),
        row_digests(rows),
        np.array(sorted(set(applied.rows.stay_ids[seen].tolist())), str),
    )
    with results_folder(out, "predict", [PREDICTIONS, ABSENT]) as stage:
        replace(fitted.predict(rows), provenance=origin).write(stage / PREDICTIONS)
        (stage / ABSENT).write_text(json.dumps(absent, indent=1) + "\n")
    print(f"Predicted {len(rows):,} rows of {dataset} with {fitted.name} in {out / PREDICTIONS}")
    if seen.any():
        print(f"Left out {seen.sum():,} of {len(seen):,} rows, whose patients are not new to the model.")
    if unchecked:
        print(
            "This model does not record whom it was trained on. If any of them is in this warehouse, scores "
            "will flatter it. Train it again to have them left out.",
            file=sys.stderr,
        )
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
