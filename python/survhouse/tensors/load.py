"""Open an export as memory-mapped arrays."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

SPLITS = ("train", "val", "test")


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
