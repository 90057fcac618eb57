"""Cases worked by hand: tied times, and everyone censored at the horizon."""

import doctest

import numpy as np
import pytest
from numpy.testing import assert_allclose

from survhouse import SurvhouseError, metrics

TIED = [1, 2, 2, 2, 3, 4, 5, 6], [1, 1, 0, 0, 1, 0, 1, 0]
RISK = np.array([0.9, 0.3, 0.5, 0.2, 0.6, 0.4, 0.1, 0.35])
CUT = [2, 5] + [10] * 8, [1, 1] + [0] * 8


def test_ties():
    assert metrics.brier_score(TIED, RISK[:, None], [3.5]) == pytest.approx([0.14734375])
    assert metrics.uno_concordance(TIED, RISK) == pytest.approx(0.634761, abs=1e-6)
    assert metrics.harrell_concordance(TIED, RISK) == pytest.approx(12 / 17)
    assert_allclose(metrics.censoring_weights(TIED, [3.5])[:, 0], [1, 1, 0, 0, 1.5, 1.5, 1.5, 1.5])


def test_rows_censored_at_the_horizon_are_event_free():
    assert metrics.brier_score(CUT, np.full((10, 1), 0.2), [10]) == pytest.approx([0.16])
    assert metrics.time_error(CUT, np.full(10, 9.0), horizon=10).mae == pytest.approx((7 + 4 + 8) / 10)


def test_an_event_at_the_horizon_is_an_event():
    outcomes, risk = ([2, 10, 10, 10], [1, 1, 0, 0]), np.array([0.8, 0.3, 0.4, 0.1])
    assert metrics.brier_score(outcomes, risk[:, None], [10]) == pytest.approx(
        [(0.04 + 0.49 + 0.16 + 0.01) / 4]
    )
    assert metrics.auc(outcomes, risk, 10) == pytest.approx(3 / 4)
    assert metrics.uno_concordance(outcomes, risk) == pytest.approx(4 / 5)
    assert metrics.uno_concordance(outcomes, risk, tau=10) == 1


def test_net_benefit_without_censoring_counts_true_and_false_positives():
    risk = [0.9, 0.1, 0.5, 0.25] + [0.1] * 6
    assert_allclose(metrics.net_benefit(CUT, risk, 10, [0.25, 0.95]), [(1 - 2 / 3) / 10, 0])
    assert_allclose(metrics.net_benefit(CUT, np.ones(10), 10, [0.1, 0.2]), [(2 - 8 / 9) / 10, 0], atol=1e-12)


def test_likelihood_reads_an_event_by_its_step_and_a_censored_row_at_its_time():
    cif = np.tile([[0.1, 0.3], [0.2, 0.6]], (4, 1, 1))
    value = metrics.negative_log_likelihood(([2, 2.5, 3, 9], [1, 2, 0, 1]), cif, [2, 4])
    assert value == pytest.approx(-np.log([0.1, 0.4, 0.4, 0.1]).mean())


def test_restricted_mean_is_the_area_under_the_lines():
    assert metrics.restricted_mean([[[0.2, 0.6]]], [4, 10], origin=2) == pytest.approx(
        [2 + 2 * 0.9 + 6 * 0.6]
    )


def test_equal_risks_share_a_bin():
    assert metrics.risk_bins([0.1] * 7 + [0.5, 0.3, 0.3]).tolist() == [0] * 7 + [2, 1, 1]


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: metrics.brier_score(TIED, RISK[:, None], [7]), "past follow-up"),
        (lambda: metrics.auc(TIED, RISK, 0.5), "no event of cause 1 by time 0.5"),
        (lambda: metrics.harrell_concordance(([3, 3], [1, 1]), [0.1, 0.2]), "no pair"),
        (lambda: metrics.auc(([1, 2], [1, 1]), [0.1, 0.2], 3), "every row"),
        (lambda: metrics.calibration_slope(CUT, [0.9, 0.8] + [0.1] * 8, 10), "did not converge"),
        (
            lambda: metrics.auc(TIED, RISK, 4, censoring=metrics.kaplan_meier_censoring(([1], [0]))),
            "no chance",
        ),
    ],
)
def test_undefined_metrics_say_why(call, reason):
    with pytest.raises(metrics.UndefinedMetric, match=reason):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.brier_score(TIED, 100 * RISK[:, None], [3]), r"outside \[0, 1\]"),
        (lambda: metrics.brier_score(TIED, RISK[:, None], [3], cause=0), "cause must be"),
        (lambda: metrics.harrell_concordance(TIED, RISK * np.nan), "NaN"),
        (lambda: metrics.harrell_concordance(TIED, RISK[:3]), "expected"),
        (lambda: metrics.harrell_concordance(TIED[0], RISK), "pair"),
        (lambda: metrics.aalen_johansen(([1, -1], [1, 1]), [1]), "negative"),
        (lambda: metrics.aalen_johansen(([1, 2], [1, 0.5]), [1]), "events must"),
        (lambda: metrics.aalen_johansen(TIED, [2, 1]), "rising"),
        (lambda: metrics.net_benefit(TIED, RISK, 3, [10]), "write 10% as 0.1"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(SurvhouseError, match=message):
        call()


def test_a_censoring_model_that_does_not_converge_says_so():
    outcomes, separating = ([1, 2, 3, 4, 5, 6], [0, 0, 0, 1, 1, 1]), [[1], [1], [1], [0], [0], [0]]
    with pytest.raises(metrics.UndefinedMetric, match="Cox model of censoring did not converge"):
        metrics.cox_censoring(outcomes, separating, separating, penalty=0)


def test_the_example_in_the_docstring():
    assert doctest.testmod(metrics) == (0, 2)
