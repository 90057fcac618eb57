"""Whether whole curves mean what they say."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from survhouse.metrics._arrays import share, sum_by
from survhouse.metrics.curves import aalen_johansen
from survhouse.metrics.probability import around_exit, time_average
from survhouse.metrics.sample import Sample, UndefinedMetric, metric, rising

_LEVELS = np.linspace(0, 1, 101)


class DCalibration(NamedTuple):
    statistic: np.ndarray  # chi-squared, with one degree of freedom fewer than there are bins
    p_value: np.ndarray
    histogram: np.ndarray  # (bins,) share of rows, from the lowest survival up


@metric
def d_calibration(
    outcomes: Sample, cif: ArrayLike, times: ArrayLike, origin: float = 0.0, bins: int = 10
) -> DCalibration:
    """Whether S(T), the predicted chance of outlasting one's own event, is uniform. `cif` is (N, K, J).

    A censored row is spread evenly below its S(T), so heavy censoring makes the test easy to pass.
    """
    times = rising(times)
    position = (1 - around_exit(outcomes, cif, times, origin)[2].sum(axis=1)).clip(0, 1) * bins
    own_bin = position.astype(np.intp).clip(max=bins - 1)
    spread = ((outcomes.events == 0) | (outcomes.durations > times[-1])) & (position > 0)
    below = (position - np.arange(bins)[:, None]).clip(0, 1) * share(spread, position)
    histogram = (
        outcomes.mean(below.T) + sum_by(np.where(spread, -1, own_bin), bins, outcomes.counts) / outcomes.size
    )
    statistic = outcomes.size * bins * ((histogram - 1 / bins) ** 2).sum(axis=0)
    return DCalibration(statistic, chdtrc(bins - 1, statistic), histogram)


@metric
def competing_d_calibration(
    outcomes: Sample, cif: ArrayLike, times: ArrayLike, cause: int = 1, origin: float = 0.0
) -> np.ndarray:
    """How far F(T) / F(last time) is from uniform among one cause's events, as a root mean square.

    From Alberge et al. 2026, arXiv 2602.00194. `cif` is (N, K, J).
    """
    times = rising(times)
    at_exit = around_exit(outcomes, cif, times, origin)[2]
    final, reached = np.asarray(cif)[:, cause - 1, -1], at_exit[:, cause - 1]
    if not final.any():
        raise UndefinedMetric(f"the model gives cause {cause} no chance")
    followed = outcomes.durations <= times[-1]
    counted = followed & np.isin(outcomes.events, [0, cause])
    # A row adds nothing below the first level that it has reached. From there, an event adds 1 and
    # a censored row adds a line, so sums by that level give the whole curve.
    first = np.where(counted, np.searchsorted(_LEVELS, share(reached, final).clip(max=1)), -1)
    per_survival = (outcomes.events == 0) / (1 - at_exit.sum(axis=1)).clip(1e-7)
    constant, slope = (
        sum_by(first, len(_LEVELS), outcomes.counts, scale).cumsum(axis=0)
        for scale in ((outcomes.events > 0) - reached * per_survival, final * per_survival)
    )
    curve = (constant + slope * _LEVELS[:, None]) / (outcomes.mean(final) * outcomes.size)
    return np.sqrt(time_average((curve - _LEVELS[:, None]) ** 2, _LEVELS))


@metric
def aalen_johansen_calibration(
    outcomes: Sample, risks: ArrayLike, times: ArrayLike, cause: int = 1, origin: float = 0.0
) -> np.ndarray:
    """The time average of (mean risk - Aalen-Johansen risk)^2, while 5% of the rows are still at risk."""
    times = rising(times)
    risks = outcomes.probabilities(risks, len(times))
    at_risk = len(outcomes) - np.searchsorted(np.sort(outcomes.durations), times)
    kept = (times > origin) & (at_risk >= 0.05 * len(outcomes))
    if not kept.any():
        raise UndefinedMetric("under 5% of the rows are at risk at the first time")
    gaps = outcomes.mean(risks)[kept] - aalen_johansen(outcomes, times[kept], causes=cause)[cause - 1]
    return time_average(np.vstack([0 * gaps[:1], gaps**2]), np.r_[origin, times[kept]])
