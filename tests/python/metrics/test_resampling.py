"""A column of counts must score as the rows would if they were really repeated."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from simulated_risks import simulate, true_curves
from survhouse import metrics

TIMES = metrics.score_times(0, 240)[4::5]
X, HAZARDS, OUTCOMES = simulate(2500, whole_hours=True)
CIF = true_curves(HAZARDS**1.1, TIMES)
COUNTS = next(metrics.bootstrap_counts(np.arange(2500) // 2, resamples=8))

EXACT = {
    "brier": lambda y, cif: metrics.brier_score(y, cif[:, 0], TIMES),
    "gain": lambda y, cif: metrics.gain(y, cif[:, 1], TIMES, 2, train=OUTCOMES),
    "log_loss": lambda y, cif: metrics.integrated_log_loss(y, cif[:, 0], TIMES),
    "likelihood": lambda y, cif: metrics.negative_log_likelihood(y, cif, TIMES),
    "harrell": lambda y, cif: metrics.harrell_concordance(y, cif[:, 0, -1]),
    "uno": lambda y, cif: metrics.uno_concordance(y, cif[:, 0, -1].round(2)),
    "competing": lambda y, cif: metrics.competing_concordance(y, cif[:, 0, -1]),
    "antolini": lambda y, cif: metrics.antolini_concordance(y, cif[:, 0], TIMES),
    "auc": lambda y, cif: metrics.auc(y, cif[:, 0, 9], TIMES[9]),
    "aalen_johansen": lambda y, cif: metrics.aalen_johansen(y, TIMES),
    "d": lambda y, cif: metrics.d_calibration(y, 1 - cif[:, 0, -1]).histogram,
    "competing_d": lambda y, cif: metrics.competing_d_calibration(
        y, cif[:, 0, 5], cif[:, 0, -1], 1 - cif[:, :, 5].sum(axis=1)
    ),
    "marginal": lambda y, cif: metrics.aalen_johansen_calibration(y, cif[:, 0], TIMES),
    "ece": lambda y, cif: metrics.one_calibration(y, 0.1 + 0.5 * (cif[:, 0, -1] > 0.2), 240).ece,
    "net_benefit": lambda y, cif: metrics.net_benefit(y, cif[:, 0, -1], 240, [0.1, 0.3]),
    "time": lambda y, cif: (
        metrics.time_error(y, metrics.restricted_mean(cif, TIMES), 240, train=OUTCOMES).rmse
    ),
    "clayton": lambda y, cif: metrics.dependent_brier_score(y, cif[:, 0], TIMES, 0.75),
}


def both_ways(score):
    at_once = score(metrics.Sample(*OUTCOMES, COUNTS), CIF)
    repeated = [np.repeat(np.arange(len(COUNTS)), column) for column in COUNTS.T.astype(int)]
    return at_once, np.stack(
        [score((OUTCOMES[0][rows], OUTCOMES[1][rows]), CIF[rows]) for rows in repeated], -1
    )


@pytest.mark.parametrize("name", EXACT)
def test_counts_equal_repeated_rows(name):
    assert_allclose(*both_ways(EXACT[name]), rtol=1e-4)


@pytest.mark.parametrize(
    "fitted", [metrics.integrated_calibration_index, metrics.calibration_slope, metrics.calibration_intercept]
)
def test_one_step_from_the_fit_is_close_to_a_new_fit(fitted):
    one_step, refitted = both_ways(lambda y, cif: fitted(y, cif[:, 0, -1], 240))
    assert np.abs(one_step - refitted).mean() < 0.15 * refitted.std()


def test_whole_clusters_are_drawn_whatever_the_order_of_rows():
    clusters = np.array(["b", "a", "b", "c", "a"])
    counts = np.hstack(list(metrics.bootstrap_counts(clusters, 600)))
    assert counts.shape == (5, 600)
    assert_allclose(counts[[0, 1]], counts[[2, 4]])
    assert_allclose(counts[[0, 1, 3]].sum(axis=0), 3)
    assert_allclose(np.hstack(list(metrics.bootstrap_counts(clusters[::-1], 600)))[::-1], counts)


def test_intervals_cover_the_true_score_when_patients_have_several_rows():
    def draw(rows, seed):
        _, hazards, outcomes = simulate(rows, seed=seed)
        return outcomes, true_curves(hazards, [120])[:, 0]

    truth, covered = metrics.brier_score(*draw(200_000, 0), [120]), []
    patients = (
        np.arange(900) // 3
    )  # three equal rows each, which a bootstrap of rows would take as independent
    for seed in range(1, 151):
        (durations, events), risks = draw(300, seed)
        sample = metrics.Sample(
            durations[patients], events[patients], next(metrics.bootstrap_counts(patients, 200, seed))
        )
        low, high = np.quantile(metrics.brier_score(sample, risks[patients], [120]), [0.025, 0.975])
        covered.append(low < truth[0] < high)
    assert 0.88 < np.mean(covered) < 0.99


def test_cox_weights_remove_the_bias_of_censoring_that_follows_a_feature():
    x, hazards, outcomes = simulate(40_000, censoring=1 / 200)
    risks = true_curves(hazards, [200])[:, 0]
    exact = metrics.brier_score(simulate(40_000, censoring=0)[2], risks, [200])
    conditional = metrics.brier_score(
        outcomes, risks, [200], censoring=metrics.cox_censoring(outcomes, x, x, 240)
    )
    assert abs(conditional - exact) < 0.002 < 0.004 < abs(metrics.brier_score(outcomes, risks, [200]) - exact)
