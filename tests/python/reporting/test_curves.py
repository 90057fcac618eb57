"""Curves and their intervals, against scikit-survival."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from survhouse.reporting.outcomes import incidence_with_interval

nonparametric = pytest.importorskip("sksurv.nonparametric")


def tied_sample(causes):
    rng = np.random.default_rng(causes)
    return rng.integers(1, 30, 400).astype(float), rng.integers(0, causes + 1, 400)


def test_one_cause_is_kaplan_meier_with_greenwoods_interval():
    durations, events = tied_sample(1)
    times, survival, (low, high) = nonparametric.kaplan_meier_estimator(
        events > 0, durations, conf_type="log-log"
    )
    assert_allclose(
        1 - incidence_with_interval(durations, events, 1, times), [survival, high, low], atol=1e-6
    )


@pytest.mark.parametrize("cause", [1, 3])
def test_competing_causes_have_the_delta_methods_variance(cause):
    durations, events = tied_sample(3)
    times, curves, bounds = nonparametric.cumulative_incidence_competing_risks(
        events, durations, conf_type="log-log", var_type="Dinse_Approx"
    )
    value, _, high = incidence_with_interval(durations, events, cause, times)
    assert_allclose(value, curves[cause], atol=1e-9)

    def standard_error(curve, bound):  # scikit-survival transforms F, and we transform 1 - F
        return np.abs(np.log(np.log(bound) / np.log(curve)) * curve * np.log(curve))

    assert_allclose(standard_error(1 - value, 1 - high), standard_error(value, bounds[cause, 1]), rtol=1e-5)
