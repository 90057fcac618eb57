"""Scores of survival predictions, for one cause or several.

Each function takes `(durations, events)` first, where event 0 is censoring and 1..K are causes:

    >>> outcomes = [2, 5, 10, 10], [1, 1, 0, 0]
    >>> brier_score(outcomes, [[0.5], [0.5], [0.5], [0.5]], times=[10]).tolist()
    [0.25]

At a tied time, events come before censoring, so a row censored at t is event-free through t. Censoring
weights come from the scored rows unless `censoring=` gives a fitted model. A metric without a value raises
`UndefinedMetric`. Pass a `Sample` in place of the pair to score many resamples at once.
"""

from survhouse.metrics.censoring import censoring_weights, kaplan_meier_censoring
from survhouse.metrics.curves import aalen_johansen, copula_graphic, kaplan_meier, score_times
from survhouse.metrics.probability import (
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
    uno_concordance,
)
from survhouse.metrics.sample import Censoring, Sample, UndefinedMetric

__all__ = [
    "Censoring",
    "Sample",
    "UndefinedMetric",
    "aalen_johansen",
    "antolini_concordance",
    "auc",
    "brier_score",
    "censoring_weights",
    "competing_concordance",
    "copula_graphic",
    "gain",
    "harrell_concordance",
    "integrated_brier_score",
    "integrated_log_loss",
    "kaplan_meier",
    "kaplan_meier_censoring",
    "negative_log_likelihood",
    "score_times",
    "uno_concordance",
]
