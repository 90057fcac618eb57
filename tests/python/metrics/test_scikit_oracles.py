"""Agreement with scikit-survival, away from tied times and the horizon, and with scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from simulated_risks import simulate, true_curves
from survhouse import metrics

oracle = pytest.importorskip("sksurv.metrics")
from sksurv.linear_model import CoxPHSurvivalAnalysis  # noqa: E402
from sksurv.nonparametric import cumulative_incidence_competing_risks  # noqa: E402
from sksurv.util import Surv  # noqa: E402

TIMES = np.linspace(20, 220, 11)
_, HAZARDS, OUTCOMES = simulate(600, causes=1)
RISKS, Y = true_curves(HAZARDS, TIMES)[:, 0], Surv.from_arrays(OUTCOMES[1], OUTCOMES[0])


def test_brier_with_censoring_fitted_on_other_rows():
    train = simulate(500, causes=1, seed=1)[2]
    expected = oracle.integrated_brier_score(Surv.from_arrays(train[1], train[0]), Y, 1 - RISKS, TIMES)
    found = metrics.integrated_brier_score(
        OUTCOMES, RISKS, TIMES, censoring=metrics.kaplan_meier_censoring(train)
    )
    assert_allclose(found, expected, atol=1e-9)


def test_brier_concordance_and_auc():
    risk = RISKS[:, -1]
    assert_allclose(
        metrics.brier_score(OUTCOMES, RISKS, TIMES), oracle.brier_score(Y, Y, 1 - RISKS, TIMES)[1]
    )
    assert_allclose(
        metrics.harrell_concordance(OUTCOMES, risk),
        oracle.concordance_index_censored(Y["event"], Y["time"], risk)[0],
    )
    assert_allclose(
        metrics.uno_concordance(OUTCOMES, risk, tau=200), oracle.concordance_index_ipcw(Y, Y, risk, 200)[0]
    )
    assert_allclose(metrics.auc(OUTCOMES, risk, 100), oracle.cumulative_dynamic_auc(Y, Y, risk, [100])[0])


def test_aalen_johansen_with_ties():
    durations, events = simulate(600, whole_hours=True)[2]
    times, expected = cumulative_incidence_competing_risks(events, durations)
    assert_allclose(metrics.aalen_johansen((durations, events), times), expected[1:])


def test_cox_model_of_censoring_with_ties():
    x, _, (durations, events) = simulate(600, whole_hours=True)
    censored = Surv.from_arrays((events == 0) & (durations < 240), durations - 0.5 * (events > 0))
    standard = (x - x.mean(axis=0)) / x.std(axis=0)
    expected = CoxPHSurvivalAnalysis(alpha=1, ties="efron").fit(standard, censored).predict(standard)
    assert_allclose(
        np.log(metrics.cox_censoring((durations, events), x, x, 240).relative[:, 0]), expected, atol=1e-6
    )


def test_slope_and_intercept():
    risk, weights = expit(2 * logit(RISKS[:, 4]) + 1), metrics.censoring_weights(OUTCOMES, [100])[:, 0]
    cases = (OUTCOMES[1] == 1) & (OUTCOMES[0] <= 100)
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(
        logit(risk)[:, None], cases, weights
    )
    assert_allclose(metrics.calibration_slope(OUTCOMES, risk, 100), fit.coef_[0, 0], atol=1e-6)
    shifted = expit(logit(risk) + metrics.calibration_intercept(OUTCOMES, risk, 100))
    assert_allclose(weights @ shifted, weights @ cases)
