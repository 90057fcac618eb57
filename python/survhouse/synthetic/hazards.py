"""Cause-specific hazards, constant within each step of time: outcomes and true risks both come from them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Cause(NamedTuple):
    rate: float  # per hour, at scores of zero
    acute: float  # log hazard ratio for one point of each score
    chronic: float
    onset_hours: float  # the hazard climbs to its full rate over this time


@dataclass(frozen=True)
class Hazards:
    causes: tuple[Cause, ...]  # in the order of the outcome's codes
    landmark_hours: float
    horizon_hours: float
    step_hours: float

    @property
    def times(self) -> np.ndarray:
        return np.arange(self.landmark_hours, self.horizon_hours + self.step_hours, self.step_hours)

    def rates(self, scores: np.ndarray, step_starts: np.ndarray) -> np.ndarray:
        """(N, K, J) hazards per hour, from (N, 2) acute and chronic scores. Acute illness fades with time."""
        rate, acute, chronic, onset = np.array(self.causes).T[:, :, None]
        hours = np.minimum(step_starts, self.horizon_hours)[..., None, :] + self.step_hours / 2
        fading = 0.7 + 0.6 * np.exp(-3 * hours / self.horizon_hours)
        ratio = np.exp(acute * fading * scores[:, 0, None, None] + chronic * scores[:, 1, None, None])
        return rate * ratio * np.minimum(hours / onset, 1) ** 1.5

    def draw(self, rng: np.random.Generator, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each stay's minutes to its event, and the event's code."""
        starts = np.arange(0, self.horizon_hours + self.step_hours, self.step_hours)
        rates = self.rates(scores, starts)
        waits = rng.exponential(size=rates.shape) / rates
        soonest = waits.min(axis=1)
        happens = soonest < self.step_hours
        happens[:, -1] = True  # the last step never ends
        stay, step = np.arange(len(scores)), happens.argmax(axis=1)
        minutes = np.ceil(60 * (starts[step] + soonest[stay, step])).astype(int)
        return minutes, waits[stay, :, step].argmin(axis=1) + 1

    def incidence(self, scores: np.ndarray, elapsed_hours: np.ndarray) -> np.ndarray:
        """(N, K, J) risks by `times`, if at risk at the landmark of a stay that began at `elapsed_hours`."""
        rates = self.rates(scores, elapsed_hours[:, None] + self.times[:-1])
        total = rates.sum(axis=1, keepdims=True)
        exposure = total * self.step_hours
        event_in_step = np.exp(exposure - exposure.cumsum(axis=2)) * -np.expm1(-exposure)
        risks = (event_in_step * rates / total).cumsum(axis=2)
        return np.pad(risks, [(0, 0), (0, 0), (1, 0)]).astype(np.float32)
