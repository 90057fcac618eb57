"""Curves that use no features: Aalen-Johansen and Kaplan-Meier."""

import numpy as np
from numpy.typing import ArrayLike

from survhouse.metrics._arrays import column_dot, distinct, running
from survhouse.metrics.sample import Labels, Sample, metric, rising

STEPS = 100
_LAST_FOLLOWED = 5  # rows; fewer would be missing from so many resamples that no interval could be given


def score_times(origin: float, horizon: float) -> np.ndarray:
    """The times of every integrated score: 100 equal steps over (origin, horizon]."""
    return np.linspace(origin, horizon, STEPS + 1)[1:]


def scorable_until(outcomes: Labels, origin: float, horizon: float) -> float:
    """The horizon or, if follow-up ends before it, the last hour at which a few rows were still followed."""
    sample = Sample(*outcomes)
    if sample.followed_until >= horizon:
        return horizon
    last_few = sample.sorted_durations[-_LAST_FOLLOWED:]
    end = min(last_few[last_few > origin], default=horizon)
    return float(np.floor(end) if np.floor(end) > origin else end)


@metric
def aalen_johansen(outcomes: Sample, times: ArrayLike, causes: int | None = None) -> np.ndarray:
    """Cumulative incidence (K, J) of causes 1..K. It is level after the last row."""
    times = rising(times)
    edges, leaving, per_event = _steps(outcomes, times)
    incidence = np.zeros((causes or max(len(leaving), 1), len(times), per_event.shape[1]), per_event.dtype)
    for curve, events in zip(incidence, leaving, strict=False):
        curve[:] = running(np.add, per_event * events)[np.searchsorted(edges, times, side="right")]
    return incidence.clip(0, 1)


@metric
def kaplan_meier(outcomes: Sample, times: ArrayLike) -> np.ndarray:
    """The chance (J,) of no event of any cause by each time."""
    return (1 - aalen_johansen(outcomes, times).sum(axis=0)).clip(0)


def observed_risk(outcomes: Sample, time: float, cause: int, rows: np.ndarray | None = None) -> np.ndarray:
    """(B,) the Aalen-Johansen risk of one cause by one time, among the rows where `rows` is true."""
    if rows is not None and not rows.all():
        return (
            observed_risk(outcomes.take(np.flatnonzero(rows)), time, cause)
            if rows.any()
            else 0 * outcomes.size
        )
    _, leaving, per_event = _steps(outcomes, np.array([time]))
    return column_dot(per_event, leaving[cause - 1]) if cause <= len(leaving) else 0 * outcomes.size


def _steps(outcomes: Sample, times: np.ndarray) -> tuple[np.ndarray, ...]:
    """The ends of E steps, each cause's events in them (K, E, B), and what one event adds to its curve."""
    censored = (outcomes.events == 0) & (outcomes.durations < times[-1])
    edges = distinct(np.concatenate([times, outcomes.durations.compress(censored)]))
    at_risk, leaving = outcomes.life_table(edges)
    per_row = 1 / np.maximum(at_risk, 1)
    return edges, leaving[1:], running(np.multiply, 1 - leaving[1:].sum(axis=0) * per_row)[:-1] * per_row
