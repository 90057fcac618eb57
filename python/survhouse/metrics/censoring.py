"""Censoring weights, and the models behind them."""

import numpy as np
from numpy.typing import ArrayLike

from survhouse.errors import SurvhouseError
from survhouse.metrics._arrays import running
from survhouse.metrics._regression import ProportionalHazards
from survhouse.metrics.sample import Censoring, Labels, Sample, UndefinedMetric, rising


def censoring_weights(outcomes: Labels, times: ArrayLike, censoring: Censoring | None = None) -> np.ndarray:
    """(N, J) 1/G(T-) after a row's event, 1/G(t-) while it is event-free, and 0 once it is censored.

    Without `censoring`, G is the Kaplan-Meier curve of these rows, and each column averages 1.
    """
    sample = Sample(*outcomes, censoring=censoring)
    with np.errstate(invalid="ignore", over="ignore"):
        return np.hstack([sample.weights_at(time) for time in rising(times)])


def kaplan_meier_censoring(train: Labels) -> Censoring:
    """The marginal censoring curve of other rows than those scored."""
    times, curve = Sample(*train).censoring_curve
    with np.errstate(divide="ignore"):
        return Censoring(times, -np.log(curve[:, 0]))


def cox_censoring(
    train: Labels, train_x: ArrayLike, x: ArrayLike, horizon: float = np.inf, penalty: float = 1.0
) -> Censoring:
    """A Cox model of censoring before the horizon, fitted on `train_x` (M, F), to score rows `x` (N, F).

    Features are standardised, and `penalty` is a ridge on them, which lets one-hot columns be collinear.
    A fit that does not converge raises `UndefinedMetric`.
    """
    sample, x = Sample(*train), np.asarray(x, dtype=float)
    if x.ndim != 2 or not np.isfinite(x).all():
        raise SurvhouseError("x must be finite, with shape (rows, features).")
    train_x = sample.per_row(train_x, x.shape[1])
    # An event leaves the risk set just before a censoring at the same time.
    exits = np.where(sample.events > 0, np.nextafter(sample.durations, -np.inf), sample.durations)
    order = np.argsort(exits)
    censored = (sample.events == 0) & (sample.durations < horizon)
    if not censored.any():
        raise UndefinedMetric("no training row is censored before the horizon")
    centre, scale = train_x.mean(axis=0), np.where(np.ptp(train_x, axis=0) > 0, train_x.std(axis=0), np.inf)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        standard = (train_x[order] - centre) / scale
        fit = ProportionalHazards(standard, exits[order], censored[order], "Cox model of censoring", penalty)
        return Censoring(
            fit.times, running(np.add, fit.jumps[:, 0]), np.exp((x - centre) / scale @ fit.beta)[:, None]
        )
