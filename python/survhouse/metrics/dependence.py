"""What scores would be if censoring were tied to the event time. No data can say how strongly it is."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from survhouse.errors import SurvhouseError
from survhouse.metrics._arrays import remaining, running, share, sum_by
from survhouse.metrics.probability import integrated_brier_score
from survhouse.metrics.sample import Sample, metric, rising


@metric
def copula_graphic(outcomes: Sample, times: ArrayLike, kendall_tau: float) -> np.ndarray:
    """As `kaplan_meier`, if a Clayton copula with this Kendall's tau ties censoring to the event time."""
    return ClaytonSample(outcomes, kendall_tau).event_free(rising(times))


@metric
def dependent_brier_score(
    outcomes: Sample, risks: ArrayLike, times: ArrayLike, kendall_tau: float, cause: int = 1
) -> np.ndarray:
    """The integrated Brier score with weights from `copula_graphic`. At tau 0 they are Kaplan-Meier's."""
    return integrated_brier_score(ClaytonSample(outcomes, kendall_tau), risks, times, cause)


class ClaytonSample(Sample):
    """Weights that give each event, and the event-free, their share under the copula-graphic curve."""

    def __init__(self, outcomes: Sample, kendall_tau: float) -> None:
        if not 0 <= kendall_tau <= 0.9:
            raise SurvhouseError(f"Kendall's tau must be from 0 to 0.9; got {kendall_tau:g}.")
        super().__init__(outcomes.durations, outcomes.events, outcomes.counts)
        self._times, self._ended, at_risk = outcomes.event_table
        theta = 2 * kendall_tau / (1 - kendall_tau)
        if theta == 0:
            self._curve = running(np.multiply, 1 - share(self._ended, at_risk))
            return
        fits_float32 = theta * np.log(self.size.max()) < 80
        size = self.size if fits_float32 else self.size.astype(float)
        with np.errstate(divide="ignore", invalid="ignore"):
            jumps = _power(size / (at_risk - self._ended), theta) - _power(size / at_risk, theta)
        self._curve = _power(1 + running(np.add, np.fmax(jumps, 0)), -1 / theta)  # NaN: no one is left

    def event_free(self, times: np.ndarray) -> np.ndarray:
        return self._curve[np.searchsorted(self._times, times, side="right")]

    @cached_property
    def event_weights(self) -> np.ndarray:
        if not len(self._times):
            return self.counts
        per_event = share(
            (self._curve[:-1] - self._curve[1:]).astype(self.counts.dtype) * self.size, self._ended
        )
        return self.counts * per_event.take(self.place(self._times), axis=0, mode="clip")

    def waiting_weights(self, times: np.ndarray) -> np.ndarray:
        waiting = remaining(sum_by(self.steps_waited(times), len(times) + 1, self.counts))[1:-1] / self.size
        event_free = self.event_free(times)
        return np.where(event_free > 0, event_free / np.where(waiting > 0, waiting, np.nan), 0)


def _power(base: np.ndarray, exponent: float) -> np.ndarray:
    return np.exp(exponent * np.log(base))  # several times faster than ** in float32
