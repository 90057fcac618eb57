"""Scores of survival predictions, for one cause or several.

Each function takes `(durations, events)` first, where event 0 is censoring and 1..K are causes:

    >>> outcomes = [2, 5, 10, 10], [1, 1, 0, 0]
    >>> brier_score(outcomes, [[0.5], [0.5], [0.5], [0.5]], times=[10]).tolist()
    [0.25]

At a tied time, events come before censoring, so a row censored at t is event-free through t. Censoring
weights come from the scored rows unless `censoring=` gives a fitted model. A metric without a value raises
`UndefinedMetric`. Pass a `Sample` in place of the pair to score many resamples at once.
"""

from survhouse.metrics.bootstrap import bootstrap_counts
from survhouse.metrics.calibration import (
    calibration_intercept,
    calibration_slope,
    integrated_calibration_index,
    one_calibration,
    risk_bins,
)
from survhouse.metrics.censoring import censoring_weights, cox_censoring, kaplan_meier_censoring
from survhouse.metrics.curve_calibration import (
    aalen_johansen_calibration,
    competing_d_calibration,
    d_calibration,
)
from survhouse.metrics.curves import aalen_johansen, kaplan_meier, scorable_until, score_times
from survhouse.metrics.decision import net_benefit
from survhouse.metrics.dependence import copula_graphic, dependent_brier_score
from survhouse.metrics.probability import (
    at_own_time,
    brier_score,
    gain,
    integrated_brier_score,
    integrated_log_loss,
    negative_log_likelihood,
)
from survhouse.metrics.ranking import (
    antolini_concordance,
    auc,
    competing_concordance,
    harrell_concordance,
    time_lost,
    uno_concordance,
)
from survhouse.metrics.sample import Censoring, Sample, UndefinedMetric
from survhouse.metrics.timing import restricted_mean, time_error

__all__ = [
    "Censoring",
    "Sample",
    "UndefinedMetric",
    "aalen_johansen",
    "aalen_johansen_calibration",
    "antolini_concordance",
    "at_own_time",
    "auc",
    "bootstrap_counts",
    "brier_score",
    "calibration_intercept",
    "calibration_slope",
    "censoring_weights",
    "competing_concordance",
    "competing_d_calibration",
    "copula_graphic",
    "cox_censoring",
    "d_calibration",
    "dependent_brier_score",
    "gain",
    "harrell_concordance",
    "integrated_brier_score",
    "integrated_calibration_index",
    "integrated_log_loss",
    "kaplan_meier",
    "kaplan_meier_censoring",
    "negative_log_likelihood",
    "net_benefit",
    "one_calibration",
    "restricted_mean",
    "risk_bins",
    "scorable_until",
    "score_times",
    "time_error",
    "time_lost",
    "uno_concordance",
]
