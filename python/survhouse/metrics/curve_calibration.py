"""Whether whole curves mean what they say."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from survhouse.metrics._arrays import remaining, share, sum_by
from survhouse.metrics.curves import aalen_johansen
from survhouse.metrics.probability import FLOOR, time_average
from survhouse.metrics.sample import Sample, UndefinedMetric, metric, rising

_LEVELS = np.linspace(0, 1, 101)


class DCalibration(NamedTuple):
    statistic: np.ndarray  # chi-squared, with one degree of freedom fewer than there are bins
    p_value: np.ndarray
    histogram: np.ndarray  # (bins,) share of rows, from the lowest survival up


@metric
def d_calibration(outcomes: Sample, survival: ArrayLike, bins: int = 10) -> DCalibration:
    """Whether `survival` (N,), each row's predicted chance of no event by its own duration, is uniform.

    A censored row is spread evenly below its value, so heavy censoring makes the test easy to pass.
    """
    position = outcomes.probabilities(survival) * bins
    own_bin = np.minimum(position.astype(np.intp), bins - 1)
    to_each_lower = (outcomes.events == 0) / np.maximum(position, 1)
    own = sum_by(own_bin, bins, outcomes.counts, 1 - own_bin * to_each_lower)
    histogram = (own + remaining(sum_by(own_bin, bins, outcomes.counts, to_each_lower))[1:]) / outcomes.size
    statistic = outcomes.size * bins * ((histogram - 1 / bins) ** 2).sum(axis=0)
    return DCalibration(statistic, chdtrc(bins - 1, statistic), histogram)


@metric
def competing_d_calibration(
    outcomes: Sample, reached: ArrayLike, final: ArrayLike, survival: ArrayLike, cause: int = 1
) -> np.ndarray:
    """How far `reached` / `final` is from uniform among one cause's events, as a root mean square.

    They are each row's risk of the cause by its own duration and by the horizon; `survival` is as in
    `d_calibration`. From Alberge et al. 2026, arXiv 2602.00194.
    """
    reached, final, survival = map(outcomes.probabilities, (reached, final, survival))
    if not final.any():
        raise UndefinedMetric(f"the model gives cause {cause} no chance")
    # A row adds nothing below the first level that it has reached. From there, an event adds 1 and
    # a censored row adds a line, so sums by that level give the whole curve.
    first = np.ceil(share(reached, final).clip(0, 1) * (len(_LEVELS) - 1)).astype(np.intp)
    per_survival = (outcomes.events == 0) / np.maximum(survival, FLOOR)
    constant, slope = (
        sum_by(first, len(_LEVELS), outcomes.counts, scale).cumsum(axis=0)
        for scale in ((outcomes.events == cause) - reached * per_survival, final * per_survival)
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
    at_risk = len(outcomes) - np.searchsorted(outcomes.sorted_durations, times)
    kept = (times > origin) & (at_risk >= 0.05 * len(outcomes))
    if not kept.any():
        raise UndefinedMetric("under 5% of the rows are at risk at the first time")
    gaps = outcomes.mean(risks)[kept] - aalen_johansen(outcomes, times[kept], causes=cause)[cause - 1]
    return time_average(np.vstack([0 * gaps[:1], gaps**2]), np.r_[origin, times[kept]])
