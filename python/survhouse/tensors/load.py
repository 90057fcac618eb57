"""Open an export as memory-mapped arrays."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from survhouse.errors import SurvhouseError
from survhouse.outputs import MANIFEST, fingerprints, finish_commit

FORMAT_VERSION = 1
SPLITS = ("train", "val", "test")
# Each stored field of `Split`, and the key of its file in the manifest's `file_names`.
ARRAY_KEYS = {
    "x": "x_{s}",
    "mask": "{s}_mask",
    "durations": "durations_{s}",
    "events": "events_{s}",
    "stay_ids": "stay_ids_{s}",
    "patient_ids": "patient_ids_{s}",
    "landmarks": "landmarks_{s}",
    "icd": "x_{s}_icd",
    "rad": "x_{s}_rad",
    "rad_mask": "x_{s}_rad_mask",
}


@dataclass(frozen=True)
class Split:
    """The rows of one split: one per stay and landmark. Times are hours from the start of the stay."""

    x: np.ndarray  # (N, W, F) float32
    mask: np.ndarray  # (N, W, F) float32, 1 where observed
    durations: np.ndarray  # (N,) float64
    events: np.ndarray  # (N,) 0 is censored, 1..K are causes
    stay_ids: np.ndarray  # (N,) text
    patient_ids: np.ndarray  # (N,) text
    landmarks: np.ndarray  # (N,)
    origins: np.ndarray  # (N,) where risk starts: the landmark, or 0 if `require_at_risk` is off
    groups: dict[str, np.ndarray]  # (N,) text each: columns to stratify by, "" where unknown
    icd: np.ndarray | None = None  # (N, codes)
    rad: np.ndarray | None = None  # (N, embedding)
    rad_mask: np.ndarray | None = None  # (N,)

    def __len__(self) -> int:
        return len(self.durations)


@dataclass(frozen=True)
class Tensors:
    """An export: its three splits and what describes them."""

    path: Path
    manifest: dict[str, Any]
    train: Split
    val: Split
    test: Split
    cuts: np.ndarray
    horizon: float
    causes: dict[int, str]  # code to name, 1..K

    def __getitem__(self, split: str) -> Split:
        return {"train": self.train, "val": self.val, "test": self.test}[split]


def load(path: str | Path, *, verify: bool = False) -> Tensors:
    """Open the export in a folder. Arrays are read-only. `verify` also checks every file's hash."""
    path = Path(path).expanduser()
    finish_commit(path)
    manifest = read_manifest(path)
    tensors = open_arrays(path, manifest)
    if verify:
        found = fingerprints(path, [name for name in manifest["files"] if (path / name).is_file()])
        if changed := sorted(name for name, digest in manifest["files"].items() if found.get(name) != digest):
            raise _damaged(path / changed[0], "has changed since it was written")
    if read_manifest(path) != manifest:
        raise SurvhouseError(f"The export in {path} was replaced while it was being opened. Try again.")
    return tensors


def open_arrays(path: Path, manifest: dict[str, Any]) -> Tensors:
    splits = {split: _open_split(path, manifest, split) for split in SPLITS}
    cuts = np.array(_open_array(path / manifest["file_names"]["cuts"]))
    horizon = float(manifest["settings"]["max_horizon_hours"])
    causes = {int(code): name for code, name in manifest["causes"].items()}
    return Tensors(path, manifest, cuts=cuts, horizon=horizon, causes=causes, **splits)


def read_manifest(path: Path) -> dict[str, Any]:
    if not (path / MANIFEST).is_file():
        raise SurvhouseError(
            f"{path} holds no finished export: it has no {MANIFEST}. "
            "Give the --out folder of `survhouse run` or `python -m export_tensors`."
        )
    manifest = read_versioned(path / MANIFEST, FORMAT_VERSION)
    if not manifest.keys() >= {"settings", "causes", "splits", "features", "file_names", "files"}:
        raise SurvhouseError(f"{path / MANIFEST} is not the manifest of a survhouse export.")
    return manifest


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """A JSON object whose `format_version` this release understands."""
    try:
        content = json.loads(path.read_bytes())
        is_newer = content["format_version"] > newest
    except FileNotFoundError:
        raise _damaged(path, "is missing") from None
    except (ValueError, KeyError, TypeError):
        raise SurvhouseError(f"{path} is damaged, or survhouse did not write it.") from None
    if is_newer:
        raise SurvhouseError(
            f"{path} has format {content['format_version']}, and this release reads up to {newest}. "
            "Upgrade survhouse."
        )
    return content


def origins_of(landmarks: np.ndarray, settings: dict[str, Any]) -> np.ndarray:
    return np.array(landmarks, np.float64) if settings["require_at_risk"] else np.zeros(len(landmarks))


def _open_split(path: Path, manifest: dict[str, Any], split: str) -> Split:
    names, n_rows = manifest["file_names"], manifest["splits"][split]["rows"]
    keys = {field: key.format(s=split) for field, key in ARRAY_KEYS.items()}
    arrays = {field: _open_array(path / names[key], n_rows) for field, key in keys.items() if key in names}
    table = _open_array(path / names[f"groups_{split}"], n_rows)
    groups = {name: table[name] for name in table.dtype.names or ()}
    return Split(origins=origins_of(arrays["landmarks"], manifest["settings"]), groups=groups, **arrays)


def _open_array(path: Path, n_rows: int | None = None) -> np.ndarray:
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except FileNotFoundError:
        raise _damaged(path, "is missing") from None
    except (ValueError, EOFError):
        raise _damaged(path, "is cut short or damaged") from None
    if n_rows is not None and array.shape[:1] != (n_rows,):
        raise _damaged(path, "belongs to another export")
    return array


def _damaged(path: Path, fault: str) -> SurvhouseError:
    return SurvhouseError(f"{path} {fault}. Copy it again, or export again into an empty folder.")
