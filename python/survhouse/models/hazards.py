"""Cause-specific hazards: a baseline for each time step, times a row's relative risk in each period.

With the baseline fixed, a row's likelihood is Poisson in its observed and expected events by cause and
period. So any regression on those counts is a survival model, at a few rows per stay instead of a hundred.
"""

from dataclasses import dataclass

import numpy as np

from survhouse.models.protocol import Rows, State, Task

_PRIOR_EVENTS = 0.5  # how hard each step's baseline is drawn to its period's mean, so that none is 0
MAX_LOG_RISK = 20  # keeps exp() finite in float32


@dataclass(frozen=True)
class Counts:
    """Events (N, P) of one cause by row and period: as observed, and as the marginal hazard expects."""

    observed: np.ndarray
    expected: np.ndarray

    def loss(self, log_risks: np.ndarray) -> float:
        """The negative log-likelihood, up to a constant."""
        return float((self.expected * _risks(log_risks) - self.observed * log_risks).sum(dtype=float))

    def weigh(self, candidates: list[np.ndarray]) -> np.ndarray:
        """Each candidate's posterior share: nearly equal on a few rows, and all to the best on many."""
        losses = np.array([self.loss(log_risks) for log_risks in candidates])
        likelihoods = np.exp(losses.min() - losses)
        return likelihoods / likelihoods.sum()

    def intercepts(self, log_risks: np.ndarray) -> np.ndarray:
        """(P,) what to add so that each period expects the events that it had."""
        expected = (self.expected * _risks(log_risks)).sum(axis=0, dtype=float)
        return np.log((self.observed.sum(axis=0, dtype=float) + 0.1) / (expected + 0.1))


class FollowUp:
    """The training rows' time at risk, in periods that balance equal events against equal lengths."""

    def __init__(self, task: Task, train: Rows, periods: int) -> None:
        self.task = task
        steps, self.at_risk = _time_at_risk(task, train)
        self.events = np.zeros((task.causes + 1, len(task.times)))
        np.add.at(self.events, (train.events, steps), 1)
        ended = self.events[1:].sum(axis=0)
        followed = np.flatnonzero(self.at_risk.any(axis=0))[-1] + 1
        position = ((ended.cumsum() - ended / 2) / ended.sum() + np.arange(len(ended)) / followed) / 2
        position[followed:] = position[followed - 1]
        self.period_of_step = np.unique((position * periods).astype(int), return_inverse=True)[1]
        self.in_period = np.eye(self.period_of_step[-1] + 1, dtype=np.float32)[self.period_of_step]
        self.marginal = self.baseline(np.zeros((len(train), task.causes, self.in_period.shape[1])))[
            "baseline"
        ]

    def counts(self, rows: Rows) -> list[Counts]:
        """One for each cause."""
        steps, at_risk = _time_at_risk(self.task, rows)
        return [
            Counts(
                self.in_period[steps] * (rows.events == cause)[:, None],
                at_risk @ (self.in_period * hazard[:, None]).astype(np.float32),
            )
            for cause, hazard in enumerate(self.marginal, 1)
        ]

    def baseline(self, log_risks: np.ndarray) -> State:
        """Breslow's estimate, given the training rows' log risks (N, K, P)."""
        by_period = np.tensordot(_risks(log_risks).astype(np.float32), self.at_risk, axes=(0, 0))
        exposure = by_period[:, self.period_of_step, np.arange(len(self.period_of_step))].astype(float)
        events = self.events[1:]
        mean = ((events @ self.in_period + 1e-3) / (exposure @ self.in_period))[:, self.period_of_step]
        hazard = (events + _PRIOR_EVENTS) / (exposure + _PRIOR_EVENTS / mean)
        return {"baseline": hazard, "period_of_step": self.period_of_step}


def incidence(state: State, log_risks: np.ndarray) -> np.ndarray:
    """Cumulative incidence (N, K, J) from log risks (N, K, P)."""
    hazards = _risks(log_risks)[:, :, state["period_of_step"]] * state["baseline"]
    total = hazards.sum(axis=1, keepdims=True)
    return event_masses(-np.expm1(-total) * hazards / total).cumsum(axis=2)


def event_masses(hazards: np.ndarray) -> np.ndarray:
    """The chance (N, K, J) of each cause in each step, from its chance among those who reach the step."""
    event_free = (1 - hazards.sum(axis=1, keepdims=True)).clip(0).cumprod(axis=2)
    return hazards * np.concatenate([np.ones_like(event_free[:, :, :1]), event_free[:, :, :-1]], axis=2)


def _risks(log_risks: np.ndarray) -> np.ndarray:
    return np.exp(log_risks.clip(-MAX_LOG_RISK, MAX_LOG_RISK))


def _time_at_risk(task: Task, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Each row's last step, and its share (N, J) of every step. An event counts at the middle of its step."""
    steps = np.searchsorted(task.times, rows.durations)
    edges = np.r_[0, task.times]
    at_risk = (np.arange(len(task.times)) < steps[:, None]).astype(np.float32)
    until_censored = (rows.durations - edges[steps]) / np.diff(edges)[steps]
    at_risk[np.arange(len(rows)), steps] = np.where(rows.events > 0, 0.5, until_censored)
    return steps, at_risk
