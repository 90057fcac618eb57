"""Whom a model was trained on, so that its predictions for those people are never scored.

`People` can be matched to ids, so it is saved beside the predictions, which hold ids anyway. The folder
`model/` gets only a `Sketch`, which recognises the training rows as a crowd and no one of them.
"""

from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from scipy.special import bdtrc

from survhouse.errors import SurvhouseError
from survhouse.provenance import digests, whole_seconds
from survhouse.tensors.load import Split

PEOPLE, SKETCH = "trained_on.npz", "sketch.npy"
_TRAITS = ("sex", "race")
_SAME_ENDINGS, _SAME_TRAITS = 0.5, 0.9  # Cohen's kappa; some records may have been corrected since
_FLUKE = 1e-6  # a coincidence less likely than this is taken for none
_BITS_PER_EVENT = 16  # so about one guess in 16 is a false match, and trying every id finds no one


@dataclass(frozen=True)
class People:
    """Hashes, one for each row."""

    patients: np.ndarray
    traits: np.ndarray  # (N, traits) what does not change between a person's stays; 0 if unknown
    stays: np.ndarray
    endings: np.ndarray  # the event and its time; 0 if there was none

    @classmethod
    def of(cls, *splits: Split) -> "People":
        def hashes(rows: Split) -> list[np.ndarray]:
            traits = [rows.groups.get(name, np.full(len(rows), "")) for name in _TRAITS]
            endings = digests(whole_seconds(rows.durations), rows.events) * (rows.events > 0)
            return [
                digests(rows.patient_ids),
                np.stack([digests(each) * (each != "") for each in traits], axis=1),
                digests(rows.stay_ids),
                endings,
            ]

        return cls(*map(np.concatenate, zip(*map(hashes, splits), strict=True)))

    def save(self, path: Path) -> None:
        np.savez(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "People":
        try:
            with path.open("rb") as file:
                return cls(**np.lib.npyio.NpzFile(file, allow_pickle=False))
        except (TypeError, ValueError, EOFError, BadZipFile):
            raise SurvhouseError(f"{path} is damaged. Copy it again, or train again.") from None

    def among(self, rows: Split) -> np.ndarray:
        """(N,) whether each row is of one of these people. None is, if their ids only coincide."""
        others = People.of(rows)
        shares_id = np.isin(others.patients, self.patients)
        return shares_id & (shares_id.any() and self._are_the_same(others))

    def _are_the_same(self, others: "People") -> bool:
        """Equal ids are the same people, unless the outcomes and traits under those ids say otherwise."""
        _, here, there = np.intersect1d(self.stays, others.stays, return_indices=True)
        ended = self.endings[here] > 0  # later follow-up may have changed the rest
        endings, _ = _agreement(self.endings[here][ended], others.endings[there][ended])
        _, here, there = np.intersect1d(self.patients, others.patients, return_indices=True)
        traits = []
        for ours, theirs in zip(self.traits[here].T, others.traits[there].T, strict=True):
            known = (ours > 0) & (theirs > 0)
            if np.isin(self.traits, theirs[known]).any():  # otherwise it is absent, or spelt another way
                traits.append(_agreement(ours[known], theirs[known]))
        compared = [(kappa > _SAME_TRAITS, is_no_fluke) for kappa, is_no_fluke in traits if kappa is not None]
        if any(matches and is_no_fluke for matches, is_no_fluke in compared):
            return True
        return all(matches for matches, _ in compared) if endings is None else endings > _SAME_ENDINGS


def _agreement(ours: np.ndarray, theirs: np.ndarray) -> tuple[float | None, bool]:
    """Cohen's kappa, or None where nothing varies, and whether so much agreement is beyond chance."""
    values, codes = np.unique(np.r_[ours, theirs], return_inverse=True)
    if len(values) < 2:
        return None, False
    here, there = (np.bincount(half, minlength=len(values)) / len(ours) for half in np.split(codes, 2))
    by_chance, agreeing = float(here @ there), (ours == theirs).sum()
    return (agreeing / len(ours) - by_chance) / (1 - by_chance), _is_no_fluke(agreeing, len(ours), by_chance)


def _is_no_fluke(matches: int, trials: int, by_chance: float) -> bool:
    return bool(bdtrc(matches - 1, trials, by_chance) < _FLUKE)


@dataclass(frozen=True)
class Sketch:
    """A Bloom filter of the stays that had an event, too coarse to show that any one stay is in it."""

    bits: np.ndarray

    @classmethod
    def of(cls, *splits: Split) -> "Sketch":
        events = np.concatenate([_events(split) for split in splits])
        bits = np.zeros(_BITS_PER_EVENT * len(events), bool)
        bits[events % len(bits)] = True
        return cls(bits)

    def save(self, path: Path) -> None:
        np.save(path, np.packbits(self.bits))

    @classmethod
    def load(cls, path: Path) -> "Sketch":
        try:
            return cls(np.unpackbits(np.load(path, allow_pickle=False)).astype(bool))
        except (TypeError, ValueError, EOFError):
            raise SurvhouseError(f"{path} is damaged. Copy it again, or train again.") from None

    def matches(self, rows: Split) -> np.ndarray:
        """For each stay with an event, whether it may be one of them."""
        return self.bits[_events(rows) % len(self.bits)]

    def recognises(self, rows: Split) -> bool:
        """Whether more of these rows match than chance allows."""
        matches = self.matches(rows)
        return _is_no_fluke(matches.sum(), len(matches), self.bits.mean())


def _events(rows: Split) -> np.ndarray:
    return np.unique(digests(rows.stay_ids, whole_seconds(rows.durations), rows.events)[rows.events > 0])
