"""A fitted model: from an export's clock to the model's and back, and to disk and back."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from tqdm import tqdm

from survhouse.errors import SurvhouseError
from survhouse.metrics import score_times
from survhouse.models import catalogue
from survhouse.models.protocol import Inputs, Model, Rows, Task, batches
from survhouse.predictions import Predictions, interpolate
from survhouse.provenance import Record, inputs_of, task_of
from survhouse.tensors.load import Split, Tensors, read_versioned
from survhouse.tensors.preprocessing import Preprocessing

FORMAT_VERSION = 1
DESCRIPTION, ARRAYS = "model.json", "arrays.npz"
_MAX_SEED = 2**31 - 1


@dataclass(frozen=True)
class Layout:
    """What a model takes from the export that it was fitted on."""

    n_dynamic: int
    without: list[str]  # the modalities that were switched off
    landmarks: list[float]
    require_at_risk: bool
    horizon: float

    @property
    def origins(self) -> np.ndarray:
        return np.array(self.landmarks if self.require_at_risk else [0.0])

    @property
    def times(self) -> np.ndarray:
        """Where curves are given, in hours from the start of the stay."""
        return np.union1d(score_times(self.origins[0], self.horizon), self.origins[1:])

    def inputs(self, split: Split) -> Inputs:
        extras = []
        if split.icd is not None and "icd" not in self.without:
            extras.append(split.icd)
        if split.rad is not None and split.rad_mask is not None and "radiology" not in self.without:
            extras += [split.rad, split.rad_mask[:, None]]
        x, mask, landmarks, *extras = map(np.asarray, (split.x, split.mask, split.landmarks, *extras))
        if not all(np.isfinite(array[rows]).all() for array in (x, *extras) for rows in batches(len(x))):
            raise SurvhouseError("The features hold NaN or infinity, which no export writes. Export again.")
        return Inputs(x, mask, self.n_dynamic, landmarks, tuple(extras))

    def rows(self, split: Split) -> Rows:
        return Rows(self.inputs(split), split.durations - split.origins, np.array(split.events, np.int64))


@dataclass(frozen=True)
class Problem:
    """An export as models see it. Test rows are no part of it."""

    layout: Layout
    task: Task
    dataset: str
    train: Rows
    val: Rows

    @classmethod
    def of(cls, tensors: Tensors, without: Collection[str] = (), seed: int = 0) -> "Problem":
        if not 0 <= seed <= _MAX_SEED:
            raise SurvhouseError(f"seed must be from 0 to {_MAX_SEED}, not {seed}.")
        if not tensors.train.events.any():
            raise SurvhouseError(
                f"The training rows of {tensors.path} have no events, so there is nothing to learn. "
                "Use more stays or a longer horizon."
            )
        settings = tensors.manifest["settings"]
        layout = Layout(
            sum(feature["kind"] == "dynamic" for feature in tensors.manifest["features"]),
            list(without),
            sorted(map(float, settings["landmark_hours"])),
            settings["require_at_risk"],
            tensors.horizon,
        )
        # Each landmark's horizon ends a step and a bin, so that censoring at it is exact.
        first, spans = layout.origins[0], tensors.horizon - layout.origins
        times = np.union1d(score_times(first, tensors.horizon) - first, spans)
        cuts = np.union1d(times[np.searchsorted(times, tensors.cuts[tensors.cuts > first] - first)], spans)
        task = Task(times, cuts, len(tensors.causes), seed)
        return cls(
            layout, task, tensors.manifest["dataset"], layout.rows(tensors.train), layout.rows(tensors.val)
        )

    def fit(self, name: str, model: Model) -> "Fitted":
        return Fitted(
            name, model, model.fit(self.task, self.train, self.val), self.layout, self.task, self.dataset
        )


@dataclass(frozen=True)
class Fitted:
    name: str
    model: Model
    state: Any
    layout: Layout
    task: Task
    dataset: str | None  # that it was trained on; the first release did not record it

    def predict(self, split: Split) -> Predictions:
        inputs, times = self.layout.inputs(split), self.layout.times
        cif = np.empty((len(split), self.task.causes, len(times)), np.float32)
        for rows in tqdm(batches(len(split)), "predicting", unit="batch", delay=2, leave=False):
            curves, origins = self._curves(inputs[rows]), split.origins[rows]
            for origin in np.unique(origins):
                at = origins == origin
                cif[rows][at] = interpolate(self.task.times, curves[at], times - origin)
        landmarks = split.landmarks if len(self.layout.landmarks) > 1 else None
        return Predictions(
            split.stay_ids, times, cif, landmarks, getattr(self.model, "censoring", "conditional")
        )

    def made_for(self, preprocessing: Preprocessing) -> Record:
        """The task that it was fitted for."""
        clock = {"landmark_hours": self.layout.landmarks, "require_at_risk": self.layout.require_at_risk}
        return task_of(preprocessing.task | clock, preprocessing.task["causes"])

    def describe(self, preprocessing: Preprocessing, absent: Collection[str] = ()) -> Record:
        """What a report says of it. `absent` are inputs that the predicted rows lack."""
        hidden = [
            *self.layout.without,
            *([] if getattr(self.model, "uses_inputs", True) else ["features", *catalogue.MODALITIES]),
        ]
        inputs = inputs_of(
            [] if "features" in hidden else [vars(column) for column in preprocessing.columns],
            preprocessing.task,
            0 if "icd" in hidden else len(preprocessing.icd_codes or []),
            "radiology" not in hidden and preprocessing.embedding is not None,
        )
        return {"name": self.name, "dataset": self.dataset, "inputs": inputs, "absent": list(absent)}

    @property
    def can_be_saved(self) -> bool:
        return isinstance(self.state, dict) and all(
            isinstance(key, str) and isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject
            for key, value in self.state.items()
        )

    def save(self, folder: Path) -> None:
        options = catalogue.options_of(self.model)
        options.pop("device", None)  # it belongs to this machine
        description = {
            "format_version": FORMAT_VERSION,
            "survhouse": version("survhouse"),
            "model": self.name,
            "dataset": self.dataset,
            "options": options,
            "layout": vars(self.layout),
            "task": vars(self.task),
        }
        text = json.dumps(description, indent=1, default=lambda array: array.tolist())
        (folder / DESCRIPTION).write_text(text + "\n", encoding="utf-8")
        np.savez(folder / ARRAYS, **self.state)

    @classmethod
    def load(cls, folder: Path, own_model: str | Model | None = None) -> "Fitted":
        """The file only names a built-in model. Any other code must come from the caller."""
        saved = read_versioned(folder / DESCRIPTION, FORMAT_VERSION)
        try:
            name, options, layout = str(saved["model"]), dict(saved["options"]), Layout(**saved["layout"])
            task = Task(
                **saved["task"] | {key: np.array(saved["task"][key], float) for key in ("times", "cuts")}
            )
            with (folder / ARRAYS).open("rb") as file:
                state = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
        except (KeyError, TypeError, ValueError, EOFError, BadZipFile, FileNotFoundError):
            raise SurvhouseError(
                f"The model in {folder} is damaged. Copy it again, or train again."
            ) from None
        if own_model is None and name not in catalogue.MODELS:
            raise SurvhouseError(
                f"{folder} holds the model {name!r}, whose code is not in survhouse. "
                "If you trust that code, name it with --model FILE.py:Class."
            )
        if own_model is not None and catalogue.name_of(own_model) != name:
            raise SurvhouseError(f"{folder} holds the model {name!r}, not {catalogue.name_of(own_model)!r}.")
        return cls(
            name, catalogue.create(own_model or name, options), state, layout, task, saved.get("dataset")
        )

    def _curves(self, inputs: Inputs) -> np.ndarray:
        curves = self.model.predict(self.task, self.state, inputs)
        try:
            if np.shape(curves) != (shape := (len(inputs), self.task.causes, len(self.task.times))):
                raise SurvhouseError(f"the shape is {np.shape(curves)}, not (rows, causes, times) = {shape}.")
            return Predictions(np.arange(len(inputs)), self.task.times, curves).cif
        except SurvhouseError as error:
            raise SurvhouseError(f"{self.name} gave invalid curves: {error}") from None
