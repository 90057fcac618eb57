"""Each metric that SurvivalEVAL also has, as a call to survhouse and a call to it, for tests and benchmarks.

Both sides get their inputs ready-made, such as each row's curve at its own time.
"""

from functools import partial

import numpy as np
from SurvivalEVAL.evaluations.calibration.distributional.aj_calibration import aj_calibration_per_event
from SurvivalEVAL.evaluations.calibration.distributional.distribution_calibration import (
    cr_d_calibration_per_event,
    d_calibration,
)
from SurvivalEVAL.evaluations.calibration.single_time.integrated_calibration_index import (
    integrated_calibration_index_cr,
)
from SurvivalEVAL.evaluations.calibration.single_time.one_calibration import one_calibration_cr
from SurvivalEVAL.evaluations.discrimination.distributional.time_dependent_concordance import (
    concordance_time_dependent,
)
from SurvivalEVAL.evaluations.discrimination.single_time.area_under_ro_curve import auc_cr_per_event
from SurvivalEVAL.evaluations.discrimination.static.concordance import concordance, concordance_cr_per_event
from SurvivalEVAL.evaluations.prediction_error.brier_score import brier_multiple_points_cr_per_event
from SurvivalEVAL.evaluations.prediction_error.mean_error import mean_error

from survhouse import metrics

METHODS = {"uncensored": "Uncensored", "hinge": "Hinge", "margin": "Margin", "pseudo": "Pseudo_obs"}


def our_calls(outcomes, cif, times, train):
    """Name to function of the outcomes, for cause 1."""
    curves, time = np.ascontiguousarray(cif[:, 0]), times[len(times) // 2]
    risk, predicted = curves[:, len(times) // 2].copy(), metrics.restricted_mean(cif, times)
    at_exit = metrics.at_own_time(outcomes, cif, times)
    reached, final, survival = at_exit[:, 0].copy(), curves[:, -1].copy(), 1 - at_exit.sum(axis=1)
    calls = {
        "brier": lambda y: metrics.brier_score(y, curves, times),
        "harrell": lambda y: metrics.harrell_concordance(y, risk),
        "uno": lambda y: metrics.uno_concordance(y, risk),
        "competing_c": lambda y: metrics.competing_concordance(y, risk),
        "antolini": lambda y: metrics.antolini_concordance(y, curves, times),
        "auc": lambda y: metrics.auc(y, risk, time),
        "d_calibration": lambda y: metrics.d_calibration(y, survival).statistic,
        "competing_d_calibration": lambda y: metrics.competing_d_calibration(y, reached, final, survival),
        "aj_calibration": lambda y: metrics.aalen_johansen_calibration(y, curves, times),
        "one_calibration": lambda y: metrics.one_calibration(y, risk, time).statistic,
        "ici": lambda y: metrics.integrated_calibration_index(y, risk, time),
    }

    errors = partial(metrics.time_error, predicted=predicted, horizon=np.inf, train=train)
    return calls | {f"mae_rmse_{method}": partial(errors, method=method) for method in METHODS}


def their_calls(outcomes, cif, times, train):
    """The same names, to functions of nothing."""
    (t, e), curves, time = outcomes, np.ascontiguousarray(cif[:, 0]), times[len(times) // 2]
    risk, predicted = curves[:, len(times) // 2].copy(), metrics.restricted_mean(cif, times)
    at_exit = np.array(
        [[np.interp(own, np.r_[0, times], np.r_[0, c]) for c in row] for own, row in zip(t, cif, strict=True)]
    )
    at_events = curves[:, np.searchsorted(times, t[e == 1])]
    reached, final, survival = at_exit[:, 0].copy(), curves[:, -1].copy(), 1 - at_exit.sum(axis=1)
    calls = {
        "brier": lambda: brier_multiple_points_cr_per_event(curves, t, e, t, e, times),
        "harrell": lambda: concordance(-risk, t, e == 1)[0],
        "uno": lambda: concordance(-risk, t, e == 1, t, e > 0, method="Uno")[0],
        "competing_c": lambda: concordance_cr_per_event(risk, t, e, t, e, method="IPCW")[0],
        "antolini": lambda: concordance_time_dependent(at_events, t, e == 1)[0],
        "auc": lambda: auc_cr_per_event(risk, t, e, time, t, e, method="IPCW"),
        "d_calibration": lambda: d_calibration(survival, e > 0)[0],
        "competing_d_calibration": lambda: cr_d_calibration_per_event(reached, e, final, survival, 1),
        "aj_calibration": lambda: aj_calibration_per_event(curves, times, t, e, 1),
        "one_calibration": lambda: one_calibration_cr(risk, t, e, time, adjust_variance=False)[1],
        "ici": lambda: integrated_calibration_index_cr(risk, t, e, time)["ICI"],
    }

    def errors(method):
        error = partial(
            mean_error, predicted, t, e > 0, train[0], train[1] > 0, method=method, weighted=method != "Hinge"
        )
        return error(error_type="absolute"), np.sqrt(error(error_type="squared"))

    return calls | {f"mae_rmse_{ours}": partial(errors, theirs) for ours, theirs in METHODS.items()}
