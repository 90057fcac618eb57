"""Counts, means and SDs of observed values, by group, window and feature, in one pass over the tensors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from survhouse.reporting.cohort import Cohort, Group
from survhouse.reporting.privacy import FEWEST, is_small

_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Moments:
    """Arrays of one shape, at first (groups, windows, features). Values are in the feature's own unit."""

    count: np.ndarray
    people: np.ndarray  # at least this many: a patient counts only by their first stay in the group
    total: np.ndarray
    squares: np.ndarray

    def __getitem__(self, index: object) -> "Moments":
        return Moments(*(array[index] for array in vars(self).values()))

    def over_windows(self) -> "Moments":
        return Moments(self.count.sum(1), self.people.max(1), self.total.sum(1), self.squares.sum(1))

    @np.errstate(divide="ignore", invalid="ignore")
    def mean_and_sd(self) -> tuple[np.ndarray, np.ndarray]:
        """NaN where they rest on too few patients, or where the mean of a 0/1 feature is a small count."""
        mean = self.total / self.count
        sd = np.sqrt((self.squares - self.total * mean).clip(0) / (self.count - 1))
        is_flag = np.isclose(self.total, self.squares, rtol=1e-4, atol=1e-2)
        rarer = np.minimum(self.total, self.count - self.total).round()
        hidden = (self.people < FEWEST) | is_flag & is_small(rarer)
        return np.where(hidden, np.nan, mean), np.where(hidden, np.nan, sd)

    def observed_percent(self, possible: np.ndarray | int, windows: np.ndarray | int = 1) -> np.ndarray:
        """NaN where too few were observed, or too few were not. Each stay has `windows` cells."""
        missing = possible * windows - self.count
        hidden = (self.count > 0) & (self.people < FEWEST) | is_small(missing / windows)
        return np.where(hidden, np.nan, 100 * self.count / (possible * windows))


def moments_of(cohort: Cohort, groups: Sequence[Group], columns: Sequence[int]) -> Moments:
    member = np.array([group.rows for group in groups])
    is_first = np.zeros_like(member)
    for first, rows in zip(is_first, member, strict=True):
        first[np.flatnonzero(rows)[np.unique(cohort.patients[rows], return_index=True)[1]]] = True
    _, n_windows, n_columns = cohort.tensors.train.x.shape
    sums = np.zeros((4, len(groups), n_windows * len(columns)))
    size, done = max(1, _CELLS_AT_ONCE // max(1, n_windows * n_columns)), 0
    for name, places in cohort.places.items():
        split = cohort.tensors[name]
        for start in range(0, len(places), size):
            rows = places[start : start + size]
            x, mask = (
                array[rows].take(columns, axis=2).reshape(len(rows), -1) for array in (split.x, split.mask)
            )
            seen, here = (x * mask).astype(float), slice(done, done + len(rows))
            weights = member[:, here]
            sums += [weights @ mask, is_first[:, here] @ mask, weights @ seen, weights @ (seen * seen)]
            done += len(rows)
    count, people, total, squares = sums.reshape(4, len(groups), n_windows, len(columns))
    features = cohort.tensors.manifest["features"]
    shift, scale = (np.array([features[column][key] for column in columns]) for key in ("mean", "scale"))
    squares = scale**2 * squares + 2 * scale * shift * total + shift**2 * count
    return Moments(count, people, scale * total + shift * count, squares)


def columns_of(cohort: Cohort, *kinds: str) -> list[int]:
    features = cohort.tensors.manifest["features"]
    return [column for column, feature in enumerate(features) if feature["kind"] in kinds]
