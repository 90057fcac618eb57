"""The stays of one landmark, across the splits, and the groups of them that may be shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survhouse.errors import SurvhouseError
from survhouse.reporting.privacy import FEWEST, pooled
from survhouse.reporting.wording import capitalised
from survhouse.tensors.load import SPLITS, Split, Tensors

SPLIT_NAMES = ("training", "validation", "test")


@dataclass(frozen=True)
class Group:
    name: str
    rows: np.ndarray  # (N,) bool
    classes: tuple[int, ...] = ()  # the splits or outcomes in it: several if some were too small


def landmarks_of(tensors: Tensors) -> list[int]:
    return np.unique(np.concatenate([tensors[split].landmarks for split in SPLITS])).tolist()


class Cohort:
    """Arrays hold one entry for each stay: training first, then validation, then test."""

    def __init__(self, tensors: Tensors, landmark: int | None = None) -> None:
        landmarks = landmarks_of(tensors)
        if landmark is not None and landmark not in landmarks:
            raise SurvhouseError(
                f"The export has no rows at landmark {landmark}. Choose from: {str(landmarks)[1:-1]}."
            )
        self.tensors, self.landmark = tensors, landmarks[0] if landmark is None else landmark
        self.places = {split: np.flatnonzero(tensors[split].landmarks == self.landmark) for split in SPLITS}
        self.split = np.repeat(range(len(SPLITS)), [len(places) for places in self.places.values()])
        self.durations = self.gather(lambda split: split.durations)
        self.events = self.gather(lambda split: split.events)
        self.patients = np.unique(self.gather(lambda split: split.patient_ids), return_inverse=True)[1]
        self.origin = float(self.gather(lambda split: split.origins)[0])
        self.everyone = Group("All", np.ones(len(self.split), bool))

    def gather(self, field: Callable[[Split], np.ndarray]) -> np.ndarray:
        return np.concatenate([field(self.tensors[split])[places] for split, places in self.places.items()])

    def people(self, rows: np.ndarray) -> int:
        """The number of different patients among some rows."""
        return int(np.count_nonzero(np.bincount(self.patients[rows])))

    @property
    def is_large_enough(self) -> bool:
        return self.people(self.everyone.rows) >= FEWEST

    @cached_property
    def outcomes(self) -> list[Group]:
        """The classes are the causes, numbered from 0, and then censoring."""
        causes = list(self.tensors.causes.values())
        return self._groups(
            np.where(self.events > 0, self.events - 1, len(causes)), [*causes, "no event seen"]
        )

    @cached_property
    def splits(self) -> list[Group]:
        return self._groups(self.split, SPLIT_NAMES)

    def _groups(self, classes: np.ndarray, names: Sequence[str]) -> list[Group]:
        people = [self.people(classes == index) for index in range(len(names))]
        pool = pooled(people, lambda chosen: self.people(np.isin(classes, chosen)))
        alone = [[index] for index, count in enumerate(people) if count and index not in pool]
        return [
            Group(capitalised(" or ".join(names[i] for i in chosen)), np.isin(classes, chosen), tuple(chosen))
            for chosen in [*alone, pool]
            if chosen
        ]
