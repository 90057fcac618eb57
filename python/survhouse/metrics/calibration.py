"""Whether risks at one time mean what they say: of the rows given 20%, do 20% have the event?"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, logit

from survhouse.metrics._arrays import column_dot, sum_by
from survhouse.metrics._regression import ProportionalHazards, logistic
from survhouse.metrics.curves import observed_risk
from survhouse.metrics.probability import FLOOR
from survhouse.metrics.sample import Sample, UndefinedMetric, metric


class OneCalibration(NamedTuple):
    statistic: np.ndarray  # chi-squared, with one degree of freedom fewer than there are bins
    p_value: np.ndarray
    ece: np.ndarray  # expected calibration error: the mean of |observed - predicted| over rows
    predicted: np.ndarray  # (bins,) mean risk
    observed: np.ndarray  # (bins,) Aalen-Johansen risk


def risk_bins(risk: ArrayLike, bins: int = 10) -> np.ndarray:
    """Each row's bin, from 0 for the lowest risks. Bins are equally full, but equal risks share one."""
    _, level, sizes = np.unique(risk, return_inverse=True, return_counts=True)
    slot = (sizes.cumsum() - (sizes + 1) // 2) * bins // len(level)  # that of each level's middle row
    return (np.diff(slot, prepend=slot[0]) > 0).cumsum()[level]


@metric
def one_calibration(
    outcomes: Sample, risk: ArrayLike, time: float, cause: int = 1, bins: int = 10
) -> OneCalibration:
    """Predicted against observed risk in `risk_bins`. With one bin, the test has no p-value: NaN."""
    risk = outcomes.probabilities(risk)
    outcomes.require_follow_up(time)
    bin_of = risk_bins(risk, bins)
    bins = bin_of.max() + 1
    sizes = sum_by(bin_of, bins, outcomes.counts)
    predicted = sum_by(bin_of, bins, outcomes.counts, risk) / sizes
    observed = np.array([observed_risk(outcomes, time, cause, bin_of == each) for each in range(bins)])
    gaps = np.where(sizes > 0, np.abs(observed - predicted), 0)
    statistic = np.nansum(sizes * gaps**2 / (predicted * (1 - predicted)).clip(FLOOR), axis=0)
    return OneCalibration(
        statistic,
        chdtrc(bins - 1 or np.nan, statistic),
        column_dot(sizes, gaps) / outcomes.size,
        predicted,
        np.where(sizes > 0, observed, np.nan),
    )


@metric
def integrated_calibration_index(
    outcomes: Sample, risk: ArrayLike, time: float, cause: int = 1
) -> np.ndarray:
    """Mean |risk - smoothed observed risk|, by Fine-Gray regression on a spline of log(-log(1 - risk)).

    With one cause that is Cox regression. Resamples move the fit to first order; they do not repeat it.
    """
    risk = outcomes.probabilities(risk)
    outcomes.require_cases(cause, time)
    outcomes.require_follow_up(time)
    if np.ptp(risk) == 0:
        return np.abs(observed_risk(outcomes, time, cause) - risk[0])
    x, order = _spline(np.log(-np.log1p(-risk.clip(FLOOR, 1 - FLOOR)))), outcomes.order
    durations, events = outcomes.durations[order], outcomes.events[order]
    inverse = Sample(durations, events).marginal_event_weights[:, 0]
    rivals = (events > 0) & (events != cause)
    fit = ProportionalHazards(
        x[order],
        durations,
        events == cause,
        "calibration curve",
        followed=1 / inverse,
        lingering=rivals * inverse,
    )
    influence = np.empty((len(x), x.shape[1] + 1))
    influence[order] = fit.influence(time)
    fitted = np.r_[fit.beta, np.log(fit.jumps[fit.times <= time].sum())]
    coefficients = fitted[:, None] + outcomes.mean(influence) * outcomes.size
    dtype = outcomes.counts.dtype
    event_free = np.exp(-np.exp(np.c_[x, np.ones(len(x))].astype(dtype) @ coefficients.astype(dtype)))
    return column_dot(outcomes.counts, np.abs((1 - risk[:, None]).astype(dtype) - event_free)) / outcomes.size


@metric
def calibration_slope(outcomes: Sample, risk: ArrayLike, time: float, cause: int = 1) -> np.ndarray:
    """b in the censoring-weighted fit logit(observed) = a + b logit(risk). Below 1, risks are too extreme."""
    log_odds = _log_odds(outcomes, risk)
    if np.ptp(log_odds) == 0:
        raise UndefinedMetric("every row has the same risk")
    x = np.c_[np.ones(len(log_odds)), log_odds - log_odds.mean()]
    return _recalibration(outcomes, time, cause, x, 0 * log_odds)[1]


@metric
def calibration_intercept(outcomes: Sample, risk: ArrayLike, time: float, cause: int = 1) -> np.ndarray:
    """a in the censoring-weighted fit logit(observed) = a + logit(risk). Below 0, risks are too high."""
    log_odds = _log_odds(outcomes, risk)
    centre = log_odds.mean()
    return _recalibration(outcomes, time, cause, np.ones((len(log_odds), 1)), log_odds - centre)[0] - centre


def _log_odds(outcomes: Sample, risk: ArrayLike) -> np.ndarray:
    return logit(outcomes.probabilities(risk).clip(FLOOR, 1 - FLOOR))


def _recalibration(
    outcomes: Sample, time: float, cause: int, x: np.ndarray, offset: np.ndarray
) -> np.ndarray:
    """(P, B) the coefficients on all rows, and one Newton step from them for each resample."""
    cases = outcomes.require_cases(cause, time)
    once = Sample(outcomes.durations, outcomes.events, censoring=outcomes.censoring)
    beta, influence = logistic(x, cases, once.weights_at(time)[:, 0], offset)
    return beta[:, None] + influence.T.astype(outcomes.counts.dtype) @ outcomes.weights_at(time)


def _spline(values: np.ndarray) -> np.ndarray:
    """(N, 2) an orthogonal basis of the restricted cubic spline with knots at quantiles 0.1, 0.5, 0.9."""
    low, middle, high = knots = np.quantile(values, [0.1, 0.5, 0.9])
    if not low < middle < high or len(np.unique(values)) < 3:
        raise UndefinedMetric("too few distinct risks for a calibration curve")
    past = (values[:, None] - knots).clip(0)
    basis = np.c_[values, past * past * past @ [high - middle, low - high, middle - low]]
    return np.linalg.qr(basis - basis.mean(axis=0))[0] * np.sqrt(len(values))
