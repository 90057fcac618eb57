"""Censoring weights, and the models behind them."""

import numpy as np
from numpy.typing import ArrayLike

from survhouse.metrics.sample import Censoring, Labels, Sample, rising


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
