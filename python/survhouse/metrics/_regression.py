"""The small regressions inside other metrics: proportional hazards (Cox, Fine-Gray) and logistic."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from survhouse.metrics._arrays import remaining, running
from survhouse.metrics.sample import UndefinedMetric

_ITERATIONS = 30  # a finite maximum takes under 10; an infinite one is still moving at 30


def maximise(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]], size: int, name: str
) -> tuple[np.ndarray, np.ndarray]:
    """Newton's method on (log-likelihood, gradient, information). Gives coefficients and information."""
    beta = np.zeros(size)
    value, gradient, information = objective(beta)
    for _ in range(_ITERATIONS):
        if not np.isfinite(information).all() or np.linalg.matrix_rank(information, hermitian=True) < size:
            break
        step = np.linalg.solve(information, gradient)
        if np.abs(step).max(initial=0) < 1e-8:
            return beta, information
        for _ in range(_ITERATIONS):
            trial = objective(beta + step)
            if trial[0] >= value - 1e-12 * abs(value):
                break
            step /= 2
        beta, (value, gradient, information) = beta + step, trial
    raise UndefinedMetric(f"the {name} did not converge")


def logistic(x: np.ndarray, y: np.ndarray, weights: np.ndarray, offset: np.ndarray) -> tuple[np.ndarray, ...]:
    """Coefficients (P,), and how a unit of weight on each row would move them, (N, P)."""

    def objective(beta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        score = x @ beta + offset
        p = expit(score)
        value = weights @ (y * score - np.logaddexp(0, score))
        return value, (weights * (y - p)) @ x, (x.T * (weights * p * (1 - p))) @ x

    beta, information = maximise(objective, x.shape[1], "logistic regression")
    return beta, (x * (y - expit(x @ beta + offset))[:, None]) @ np.linalg.inv(information)


class ProportionalHazards:
    """A fit with Efron's rule for ties, to rows in time order.

    For Fine-Gray, a row with a competing event stays in later risk sets with the weight
    `followed[event] * lingering[row]`, which is G(t-) / G(T-).
    """

    def __init__(
        self,
        x: np.ndarray,
        durations: np.ndarray,
        is_event: np.ndarray,
        name: str,
        penalty: float = 0.0,
        followed: np.ndarray | None = None,
        lingering: np.ndarray | None = None,
    ) -> None:
        self.x, self.events, self.penalty = x, np.flatnonzero(is_event), penalty
        self.times = durations[self.events]
        self._first_at_risk = np.searchsorted(durations, self.times)
        self._events_by = np.searchsorted(self.times, durations, side="right")
        self._tie = np.searchsorted(self.times, self.times), self._events_by[self.events]
        self._gone = ((np.arange(len(self.times)) - self._tie[0]) / (self._tie[1] - self._tie[0]))[:, None]
        self._followed = np.ones((1, 1)) if followed is None else followed[self.events, None]
        self._lingering = lingering[:, None] if lingering is not None and lingering.any() else None
        self.beta, self.information = maximise(self._objective, x.shape[1], name)
        self.relative, self.jumps, self._means = self._risk_sets(self.beta)

    def influence(self, time: float) -> np.ndarray:
        """(N, P + 1) how one more copy of each row moves beta, and the log baseline hazard by `time`."""
        scores = self.relative * (
            self._exposure(self._means * self.jumps) - self.x * self._exposure(self.jumps)
        )
        scores[self.events] += self.x[self.events] - self._means
        on_beta = scores @ np.linalg.inv(self.information)
        jumps = self.jumps * (self.times <= time)[:, None]
        on_hazard = -self.relative * self._exposure(jumps * self.jumps) - on_beta @ (self._means.T @ jumps)
        on_hazard[self.events] += jumps
        return np.hstack([on_beta, on_hazard / jumps.sum()])

    def _objective(self, beta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        relative, jumps, means = self._risk_sets(beta)
        value = np.log(relative[self.events] * jumps).sum() - self.penalty * beta @ beta / 2
        gradient = (self.x[self.events] - means).sum(axis=0) - self.penalty * beta
        information = (self.x * (relative * self._exposure(jumps))).T @ self.x - means.T @ means
        return value, gradient, information + self.penalty * np.eye(len(beta))

    def _risk_sets(self, beta: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each row's relative hazard; each event's jump in the baseline hazard, and mean x at risk."""
        relative = np.exp(self.x @ beta)[:, None]
        jumps = 1 / self._at_risk(relative)
        return relative, jumps, self._at_risk(self.x * relative) * jumps

    def _at_risk(self, of_rows: np.ndarray) -> np.ndarray:
        """For each event, the sum over its risk set."""
        total = remaining(of_rows)[self._first_at_risk] - self._gone * self._tied(of_rows[self.events])
        if self._lingering is not None:
            total += self._followed * running(np.add, of_rows * self._lingering)[self._first_at_risk]
        return total

    def _exposure(self, of_events: np.ndarray) -> np.ndarray:
        """For each row, the sum over the events whose risk set holds it."""
        total = running(np.add, of_events)[self._events_by]
        total[self.events] -= self._tied(self._gone * of_events)
        if self._lingering is not None:
            total += self._lingering * remaining(of_events * self._followed)[self._events_by]
        return total

    def _tied(self, of_events: np.ndarray) -> np.ndarray:
        sums = running(np.add, of_events)
        return sums[self._tie[1]] - sums[self._tie[0]]
