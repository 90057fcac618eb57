"""Curves that use no features: Aalen-Johansen, Kaplan-Meier and the copula-graphic estimator."""

import numpy as np
from numpy.typing import ArrayLike

from survhouse.errors import SurvhouseError
from survhouse.metrics._arrays import running, share
from survhouse.metrics.sample import Sample, metric, rising

STEPS = 100


def score_times(origin: float, horizon: float) -> np.ndarray:
    """The times of every integrated score: 100 equal steps over (origin, horizon]."""
    return np.linspace(origin, horizon, STEPS + 1)[1:]


@metric
def aalen_johansen(
    outcomes: Sample, times: ArrayLike, causes: int | None = None, rows: np.ndarray | None = None
) -> np.ndarray:
    """Cumulative incidence (K, J) of causes 1..K, among `rows` if given. It is level after the last row."""
    times = rising(times)
    censored = (outcomes.events == 0) & (outcomes.durations < times[-1])
    edges = np.union1d(times, outcomes.durations[censored if rows is None else censored & rows])
    at_risk, leaving = outcomes.life_table(edges, rows)
    hazards = share(leaving[1:], at_risk)
    event_free = running(np.multiply, 1 - hazards.sum(axis=0))[:-1]
    steps = np.searchsorted(edges, times, side="right")
    incidence = np.zeros((causes or max(len(hazards), 1), len(times), at_risk.shape[1]), at_risk.dtype)
    for curve, hazard in zip(incidence, hazards, strict=False):
        curve[:] = running(np.add, event_free * hazard)[steps]
    return incidence.clip(0, 1)


@metric
def kaplan_meier(outcomes: Sample, times: ArrayLike) -> np.ndarray:
    """The chance (J,) of no event of any cause by each time."""
    return (1 - aalen_johansen(outcomes, times).sum(axis=0)).clip(0)


@metric
def copula_graphic(outcomes: Sample, times: ArrayLike, kendall_tau: float) -> np.ndarray:
    """As `kaplan_meier`, if a Clayton copula with this Kendall's tau ties censoring to the event time."""
    if not 0 <= kendall_tau <= 0.9:
        raise SurvhouseError(f"Kendall's tau must be from 0 to 0.9; got {kendall_tau:g}.")
    if kendall_tau == 0:
        return kaplan_meier(outcomes, times)
    theta = 2 * kendall_tau / (1 - kendall_tau)
    times = rising(times)
    edges = np.union1d(times, outcomes.durations[outcomes.events == 0])
    at_risk, leaving = outcomes.life_table(edges)
    ended, size = leaving[1:].sum(axis=0), outcomes.size.astype(float)
    jumps = np.where(ended > 0, (size / (at_risk - ended)) ** theta - (size / at_risk) ** theta, 0)
    return (1 + running(np.add, jumps)[np.searchsorted(edges, times, side="right")]) ** (-1 / theta)
