"""Where a result came from: its task, its rows and its model. No command combines two that differ."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from survhouse.errors import SurvhouseError

Record = dict[str, Any]  # plain values, as JSON holds them

HORIZON, LANDMARKS = "max_horizon_hours", "landmark_hours"
_TASK_SETTINGS = ("outcome", "require_at_risk", LANDMARKS, HORIZON)  # all that decide what a risk means


class Labelled(Protocol):
    """Rows with their outcomes, such as a `Split`."""

    @property
    def stay_ids(self) -> np.ndarray: ...
    @property
    def landmarks(self) -> np.ndarray: ...
    @property
    def durations(self) -> np.ndarray: ...
    @property
    def events(self) -> np.ndarray: ...


@dataclass(frozen=True)
class Provenance:
    """What predictions know of their origin. A part that is empty is unknown, and is not checked."""

    task: Record = field(default_factory=dict)  # from `task_of`, or some of its keys
    model: Record = field(default_factory=dict)  # its name, the data set that it was trained on, its inputs
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))  # `row_digests`, in any order
    left_out: np.ndarray = field(default_factory=lambda: np.empty(0, str))  # stays of people it had seen


def task_of(settings: Mapping[str, Any], causes: Iterable[str]) -> Record:
    hours = {LANDMARKS: sorted(map(float, settings[LANDMARKS])), HORIZON: float(settings[HORIZON])}
    return {name: settings[name] for name in _TASK_SETTINGS} | hours | {"causes": list(causes)}


def require_same_task(
    result: str, made_for: Mapping[str, Any], holder: str, task: Mapping[str, Any], remedy: str
) -> None:
    """Refuse a `result` that was made for another task than that of `holder`. It may have more landmarks."""
    for name in (name for name in made_for if name in task):
        ours, theirs = made_for[name], task[name]
        if not (set(theirs) <= set(ours) if name == LANDMARKS else theirs == ours):
            raise SurvhouseError(
                f"{result} was made for {name} = {_shown(ours)}, but {holder} has {_shown(theirs)}. {remedy}"
            )


def inputs_of(
    columns: Sequence[Mapping[str, Any]], windows: Mapping[str, Any], codes: int, radiology: bool
) -> Record:
    """What a model is given, or an export offers. `windows` holds the two settings that shape them."""

    def features(dynamic: bool) -> list[str]:
        return sorted({column["feature"] for column in columns if (column["kind"] == "dynamic") == dynamic})

    return {
        "dynamic": features(True),
        "static": features(False),
        "windows": [windows["num_windows"], windows["window_size_hours"]] if features(True) else None,
        "diagnosis_codes": codes,
        "radiology": radiology,
    }


def inputs_offered(manifest: Mapping[str, Any]) -> Record:
    codes, radiology = len(manifest["icd_codes"]), bool(manifest["embedding"])
    return inputs_of(manifest["features"], manifest["settings"], codes, radiology)


def row_digests(rows: Labelled) -> np.ndarray:
    """(N,) a hash of each row's stay, landmark and label. Features and splits are no part of it."""
    return digests(rows.stay_ids, rows.landmarks.astype(float), whole_seconds(rows.durations), rows.events)


def fingerprint(rows: Labelled) -> str:
    """One hash of all these rows and labels, in any order."""
    return hashlib.sha256(np.sort(row_digests(rows)).tobytes()).hexdigest()


def digests(*columns: np.ndarray) -> np.ndarray:
    """(N,) a 64-bit hash of each row of some columns. It hides no id: ids are few enough to try them all."""
    rows = zip(*(column.tolist() for column in columns), strict=True)
    hashes = (hashlib.blake2b("\0".join(map(str, row)).encode(), digest_size=8).digest() for row in rows)
    return np.frombuffer(b"".join(hashes), "<u8")


def whole_seconds(hours: np.ndarray) -> np.ndarray:
    return np.rint(hours * 3600).astype(np.int64)


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)
