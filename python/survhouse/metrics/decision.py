"""Whether acting on a model's risks does more good than treating everyone or no one."""

import numpy as np
from numpy.typing import ArrayLike

from survhouse.errors import SurvhouseError
from survhouse.metrics.curves import observed_risk
from survhouse.metrics.sample import Sample, metric


@metric
def net_benefit(
    outcomes: Sample, risk: ArrayLike, time: float, thresholds: ArrayLike, cause: int = 1
) -> np.ndarray:
    """At each threshold p, A [R - (1 - R) p / (1 - p)]: true positives per row, less the cost of false ones.

    A is the share of rows whose `risk` (N,) is at least p, and R is their Aalen-Johansen risk by `time`.
    Treating everyone is a risk of 1 for every row. Treating no one scores 0.
    """
    risk, thresholds = outcomes.probabilities(risk), np.atleast_1d(thresholds)
    if not ((thresholds > 0) & (thresholds < 1)).all():
        raise SurvhouseError("A threshold is a risk between 0 and 1: write 10% as 0.1.")
    outcomes.require_follow_up(time)
    treated = risk >= thresholds[:, None]
    _, distinct, same_as = np.unique(treated.sum(axis=1), return_index=True, return_inverse=True)
    observed = np.array([observed_risk(outcomes, time, cause, rows) for rows in treated[distinct]])[same_as]
    return outcomes.mean(treated.T) * (observed - (1 - observed) * (thresholds / (1 - thresholds))[:, None])
