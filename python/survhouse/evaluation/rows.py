"""The rows that are scored, and the record by which a report finds the same ones."""

from collections.abc import Collection

import numpy as np

from survhouse.provenance import Record, fingerprint, row_digests
from survhouse.tensors.load import SPLITS, Tensors


class SplitRows:
    """One split or all of them, read as one, less any stays that are left out."""

    def __init__(self, tensors: Tensors, split: str, left_out: Collection[str] = ()) -> None:
        self._splits = [tensors[name] for name in (SPLITS if split == "all" else [split])]
        stay_ids = np.concatenate([each.stay_ids for each in self._splits])
        self.is_kept = ~np.isin(stay_ids, np.array(left_out, str))
        self.stay_ids, self.patient_ids = stay_ids[self.is_kept], self._field("patient_ids")
        self.landmarks, self.origins = self._field("landmarks"), self._field("origins")
        self.durations, self.events = self._field("durations"), self._field("events")

    def __len__(self) -> int:
        return len(self.stay_ids)

    def _field(self, name: str) -> np.ndarray:
        return np.concatenate([getattr(split, name) for split in self._splits])[self.is_kept]

    def group(self, column: str) -> np.ndarray:
        return np.concatenate([split.groups[column] for split in self._splits])[self.is_kept]

    def labels(self, landmark: float, horizon: float) -> tuple[np.ndarray, np.ndarray]:
        """Durations and events at one landmark, cut at the horizon."""
        chosen = self.landmarks == landmark
        durations, events = self.durations[chosen], self.events[chosen]
        return np.minimum(durations, horizon), np.where(durations > horizon, 0, events)

    def features(self, landmark: float) -> np.ndarray:
        """Each feature's mean over the windows."""
        means = np.concatenate([split.x.mean(axis=1) for split in self._splits])
        return means[self.is_kept][self.landmarks == landmark]


def fingerprints_of(tensors: Tensors, split: str) -> Record:
    """Of the rows that scores rest on: those of the split, and those that fit the baseline."""
    names = [split] if split == "all" else [split, "train"]
    return {name: fingerprint(SplitRows(tensors, name)) for name in names}


def pack_left_out(tensors: Tensors, split: str, scored: SplitRows) -> str:
    """Which rows were left out, with no id: a bit for each row of the split, in the order of their hashes."""
    if scored.is_kept.all():
        return ""
    order = np.argsort(row_digests(SplitRows(tensors, split)))
    return np.packbits(~scored.is_kept[order]).tobytes().hex()


def unpack_scored(tensors: Tensors, split: str, left_out: str) -> SplitRows:
    whole = SplitRows(tensors, split)
    if not left_out:
        return whole
    bits = np.unpackbits(np.frombuffer(bytes.fromhex(left_out), np.uint8), count=len(whole)).astype(bool)
    return SplitRows(tensors, split, whole.stay_ids[np.argsort(row_digests(whole))[bits]])
