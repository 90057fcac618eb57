"""The predictions file, which any model writes and `evaluate` reads."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np
from numpy.typing import ArrayLike

from survhouse.errors import SurvhouseError
from survhouse.outputs import staged_files
from survhouse.provenance import Provenance

FORMAT_VERSION = 1
FILE_NAME = "predictions.npz"
TOLERANCE = 1e-5  # what rounding in float32 can add to a sum of probabilities
ASSUMPTIONS = ("conditional", "marginal")
_REQUIRED = ("stay_ids", "times", "cif")


@dataclass(frozen=True)
class Predictions:
    """One model's cumulative incidence, checked when made. Times are hours from the start of the stay."""

    stay_ids: np.ndarray  # (N,) text
    times: np.ndarray  # (J,) rising
    cif: np.ndarray  # (N, K, J); (N, J) is read as one cause
    landmarks: np.ndarray | None = None  # (N,), needed where the export has several
    # How the fit treated censoring: as independent given the features, or as independent of everything.
    censoring: str = "conditional"
    provenance: Provenance = field(default_factory=Provenance)

    def __post_init__(self) -> None:
        cif = _numbers("cif", self.cif)
        object.__setattr__(self, "cif", cif[:, None] if cif.ndim == 2 else cif)
        object.__setattr__(self, "stay_ids", _text_ids(self.stay_ids))
        object.__setattr__(self, "times", _numbers("times", self.times).astype(float))
        if self.landmarks is not None:
            object.__setattr__(self, "landmarks", _numbers("landmarks", self.landmarks).astype(float))
        if self.censoring not in ASSUMPTIONS:
            raise SurvhouseError(f"censoring must be {' or '.join(ASSUMPTIONS)}.")
        self._check_layout()
        self._check_curves()

    def save(self, path: str | Path) -> Path:
        """Write an `.npz`, whole or not at all. As with `numpy.savez`, a file of that name is replaced."""
        path = Path(path)
        with staged_files(path.parent) as stage:
            self.write(stage / path.name)
        return path

    def write(self, path: Path) -> None:
        """Write straight to a file, as in a scratch folder. Equal predictions give equal bytes."""
        arrays = {name: value for name, value in vars(self).items() if value is not None}
        arrays["cif"], origin = np.ascontiguousarray(self.cif), self.provenance
        arrays["provenance"] = json.dumps({"task": origin.task, "model": origin.model}).encode()
        with path.open("wb") as file:
            np.savez(
                file, format_version=FORMAT_VERSION, rows=origin.rows, left_out=origin.left_out, **arrays
            )

    @classmethod
    def load(cls, path: str | Path) -> "Predictions":
        """Read and check a file, whoever wrote it."""
        try:
            return cls(**_read_arrays(Path(path)))
        except SurvhouseError as error:
            raise SurvhouseError(f"{path}: {error}") from None

    def rows_for(self, stay_ids: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
        """Where each of these stays and landmarks is in the file, or -1 where it is absent."""
        if self.landmarks is None and len(np.unique(landmarks)) > 1:
            raise SurvhouseError("the export has several landmarks. Add `landmarks`, one for each row.")
        position = {key: row for row, key in enumerate(self._keys(self.stay_ids, self.landmarks))}
        return np.array([position.get(key, -1) for key in self._keys(stay_ids, landmarks)], dtype=np.intp)

    def _keys(self, stay_ids: np.ndarray, landmarks: np.ndarray | None) -> list:
        if self.landmarks is None or landmarks is None:
            return stay_ids.tolist()
        return list(zip(stay_ids.tolist(), landmarks.tolist(), strict=True))

    def _check_layout(self) -> None:
        if self.stay_ids.ndim != 1 or self.times.ndim != 1 or not self.stay_ids.size or not self.times.size:
            raise SurvhouseError("stay_ids and times must each be a list with at least one entry.")
        rows, steps = len(self.stay_ids), len(self.times)
        if self.cif.ndim != 3 or self.cif.shape[::2] != (rows, steps) or not self.cif.size:
            raise SurvhouseError(
                f"cif has shape {self.cif.shape}, but must be (stays, causes, times) = ({rows}, K, {steps})."
            )
        if self.landmarks is not None and self.landmarks.shape != (rows,):
            raise SurvhouseError(f"landmarks has shape {self.landmarks.shape}, but must be ({rows},).")
        if not (np.isfinite(self.times).all() and self.times[0] >= 0 and (np.diff(self.times) > 0).all()):
            raise SurvhouseError("times must be finite hours from the start of the stay, in rising order.")
        if repeats := rows - len(set(self._keys(self.stay_ids, self.landmarks))):
            raise SurvhouseError(
                f"duplicate stay ids in {repeats:,} rows. Give one row for each stay and landmark, "
                "and `landmarks` where there are several."
            )

    def _check_curves(self) -> None:
        def refuse(faulty: np.ndarray, fault: str, remedy: str) -> None:
            if count := int(faulty.reshape(len(faulty), -1).any(axis=1).sum()):
                raise SurvhouseError(f"cif {fault} in {count:,} of {len(faulty):,} rows. {remedy}")

        cif = self.cif
        refuse(np.isnan(cif), "has NaN", "Predict every stay at every time.")
        refuse(
            (cif < -TOLERANCE) | (cif > 1 + TOLERANCE),
            "has values outside [0, 1]",
            "Save probabilities, not percentages, logits or hazards.",
        )
        refuse(
            np.maximum.accumulate(cif, axis=2) - cif > TOLERANCE,
            "has falling curves (it decreases over time)",
            "Cumulative incidence never falls; for a survival curve S, save 1 - S.",
        )
        refuse(
            cif[:, :, -1].sum(axis=1) > 1 + TOLERANCE,
            "has causes that sum past 1",
            "Save each cause's cumulative incidence, not 1 - its cause-specific survival.",
        )


def interpolate(times: ArrayLike, cif: np.ndarray, at: ArrayLike, origin: float = 0.0) -> np.ndarray:
    """Curves (..., J) at other times: 0 until `origin`, linear between their times, level after the last."""
    times = np.asarray(times, dtype=float)
    first = int(np.searchsorted(times, origin, side="right"))
    knots = np.r_[origin, times[first:]]
    position = np.interp(np.asarray(at, dtype=float), knots, np.arange(len(knots)))
    left = position.astype(np.intp)
    padded = np.concatenate([np.zeros((*cif.shape[:-1], 1)), cif[..., first:]], axis=-1)
    values = padded.take(left, axis=-1)
    if (position > left).any():
        values += (padded.take(np.minimum(left + 1, len(knots) - 1), axis=-1) - values) * (position - left)
    return values.clip(0, 1)


def _read_arrays(path: Path) -> dict:
    if not path.is_file():
        raise SurvhouseError("no such file. Name a predictions .npz, such as `survhouse train` writes.")
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as file:
            if "format_version" in file and int(file["format_version"]) > FORMAT_VERSION:
                raise SurvhouseError("a newer survhouse wrote this file. Upgrade survhouse to read it.")
            if missing := [name for name in _REQUIRED if name not in file]:
                raise SurvhouseError(f"no array named {' or '.join(missing)}. Save stay_ids, times and cif.")
            arrays: dict = {name: file[name] for name in (*_REQUIRED, "landmarks") if name in file}
            if "provenance" in file:
                described = json.loads(file["provenance"].item())
                task, model = dict(described["task"]), dict(described["model"])
                arrays["provenance"] = Provenance(task, model, file["rows"], file["left_out"])
            return arrays | ({"censoring": str(file["censoring"])} if "censoring" in file else {})
    except SurvhouseError:
        raise
    except (BadZipFile, EOFError, ZlibError):
        raise SurvhouseError("not a complete .npz file. Write it again with numpy.savez.") from None
    except (KeyError, TypeError, ValueError):
        raise SurvhouseError(
            "an array is damaged, or holds Python objects, which would need a pickle to read. "
            "Save ids as text: numpy.asarray(ids, dtype=str)."
        ) from None


def _numbers(name: str, values: ArrayLike) -> np.ndarray:
    values = np.asarray(values)
    if values.dtype.kind not in "biuf":
        raise SurvhouseError(f"{name} must hold numbers, not {values.dtype.name}.")
    return values if values.dtype.kind == "f" else values.astype(float)


def _text_ids(ids: ArrayLike) -> np.ndarray:
    ids = np.asarray(ids)
    if ids.dtype.kind == "f":
        exact_below = 2 ** (np.finfo(ids.dtype).nmant + 1)
        if not ((ids == ids.round()) & (np.abs(ids) < exact_below)).all():
            raise SurvhouseError("stay_ids are floats that have lost digits. Save them as text.")
        ids = ids.astype(np.int64)
    return np.strings.decode(ids, "utf-8", "replace") if ids.dtype.kind == "S" else ids.astype(str)
