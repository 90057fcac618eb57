"""What a model is given and must give back. Its clock starts at each row's origin: usually the landmark."""

from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

import numpy as np

State = dict[str, np.ndarray]

FEW_EVENTS = 10  # with fewer in the validation rows, early stopping would follow noise


@dataclass(frozen=True)
class Inputs:
    """All that is known of some rows at their landmarks. It holds no outcome and no id."""

    x: np.ndarray  # (N, W, F): dynamic features, then static ones
    mask: np.ndarray  # (N, W, F), 1 where observed
    n_dynamic: int
    landmarks: np.ndarray  # (N,)
    extras: tuple[np.ndarray, ...] = ()  # (N, any) each: diagnoses, the report embedding and its mask

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: slice | np.ndarray) -> "Inputs":
        extras = tuple(extra[rows] for extra in self.extras)
        return replace(
            self, x=self.x[rows], mask=self.mask[rows], landmarks=self.landmarks[rows], extras=extras
        )

    def context(self) -> np.ndarray:
        """(N, C) what belongs to no window: the landmark in days, then the extras."""
        return np.concatenate([self.landmarks[:, None] / 24, *self.extras], axis=1, dtype=np.float32)


@dataclass(frozen=True)
class Rows:
    """Inputs with their outcomes."""

    inputs: Inputs
    durations: np.ndarray  # (N,) hours from the origin
    events: np.ndarray  # (N,) 0 is censored, 1..K are causes

    def __len__(self) -> int:
        return len(self.events)

    @property
    def can_stop_early(self) -> bool:
        return bool(np.count_nonzero(self.events) >= FEW_EVENTS)


@dataclass(frozen=True)
class Task:
    """What to predict. Times are hours from the origin."""

    times: np.ndarray  # (J,) when to give each curve's value
    cuts: np.ndarray  # (B,) the ends of a few wide bins: some of `times`, its last included
    causes: int
    seed: int


@runtime_checkable
class Model(Protocol):
    def fit(self, task: Task, train: Rows, val: Rows) -> Any:
        """Return what `predict` needs. A dict of numpy arrays is saved for `survhouse predict`."""

    def predict(self, task: Task, state: Any, inputs: Inputs) -> np.ndarray:
        """Cumulative incidence (N, K, J) at `task.times`."""


def batches(count: int, size: int = 4096) -> list[slice]:
    """Slices that bound the memory of row-wise work. No rows still make one batch, which carries shapes."""
    return [slice(start, start + size) for start in range(0, max(count, 1), size)]
