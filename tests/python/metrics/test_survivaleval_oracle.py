"""Agreement with SurvivalEVAL to 1e-6, with and without ties, for one cause and for two."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from simulated_risks import simulate, true_curves
from survhouse import metrics

pytest.importorskip("SurvivalEVAL")
from SurvivalEVAL.evaluations.discrimination.distributional.time_dependent_concordance import (
    concordance_time_dependent,
)
from SurvivalEVAL.nonparametric_estimator.single_event.copula_graphic import CopulaGraphic

from survivaleval_calls import our_calls, their_calls

TIMES = metrics.score_times(0, 240)
# It integrates Kaplan-Meier by trapezoids and extends it past follow-up; we take the area of its steps.
DEFINED_OTHERWISE = {"mae_rmse_margin", "mae_rmse_pseudo"}


@pytest.mark.parametrize("whole_hours", [False, True])
@pytest.mark.parametrize("causes", [1, 2])
def test_shared_metrics(causes, whole_hours):
    _, hazards, outcomes = simulate(500, causes, whole_hours=whole_hours)
    cif = true_curves(hazards**0.95, TIMES)
    ours, theirs = our_calls(outcomes, cif, TIMES, outcomes), their_calls(outcomes, cif, TIMES, outcomes)
    names = ours.keys() - DEFINED_OTHERWISE
    gaps = {name: np.max(np.abs(np.subtract(ours[name](outcomes), theirs[name]()))) for name in names}
    assert {name: gap for name, gap in gaps.items() if not gap < 1e-6} == {}


def test_antolini_for_curves_that_cross():
    durations, events = simulate(300, causes=1, whole_hours=True)[2]
    curves = np.random.default_rng(0).random((300, 240)).cumsum(axis=1) / 240
    at_events = curves[:, durations[events == 1].astype(int) - 1]
    expected = concordance_time_dependent(at_events, durations, events)[0]
    assert_allclose(metrics.antolini_concordance((durations, events), curves, np.arange(1, 241)), expected)


def test_copula_graphic_before_the_last_time():
    outcomes = simulate(300, causes=1, whole_hours=True)[2]
    times = np.unique(outcomes[0])[:-1]
    assert_allclose(
        metrics.copula_graphic(outcomes, times, 0.5), CopulaGraphic(*outcomes, alpha=2).predict(times)
    )
