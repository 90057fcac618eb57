"""Each fast method against its definition, written out row by row, on small samples full of ties."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from survhouse import metrics

TIMES = np.array([1, 2.5, 4, 7, 10])


@pytest.fixture(params=range(12))
def case(request):
    random = np.random.default_rng(request.param)
    rows = random.integers(20, 45)
    durations, events = random.integers(0, 11, rows).astype(float), random.integers(0, 4, rows)
    durations[:2], events[:2] = (3, 10), (1, 0)
    steps = (
        random.integers(0, 3, (rows, 3, 5)) / 32 if request.param % 2 else random.random((rows, 3, 5)) / 15
    )
    return (durations, events), steps.cumsum(axis=2)


def followed(outcomes, time):
    """G(time-), with events leaving before the censorings that they tie with."""
    t, e = outcomes
    return np.prod(
        [
            1 - ((t == s) & (e == 0)).sum() / ((t > s) | (t == s) & (e == 0)).sum()
            for s in set(t[(e == 0) & (t < time)])
        ]
    )


def weights(outcomes, time):
    return np.array(
        [
            1 / followed(outcomes, min(t, time)) if e or t >= time else 0
            for t, e in zip(*outcomes, strict=True)
        ]
    )


def incidence(outcomes, time, cause):
    t, e = outcomes
    event_free, total = 1, 0
    for s in np.unique(t[t <= time]):
        total += event_free * ((t == s) & (e == cause)).sum() / (t >= s).sum()
        event_free *= 1 - ((t == s) & (e > 0)).sum() / (t >= s).sum()
    return total


def pair_share(rows, weight, gap):
    pairs = [(weight(i, j), (np.sign(gap(i, j)) + 1) / 2) for i, j in product(range(rows), repeat=2)]
    return sum(w * credit for w, credit in pairs) / sum(w for w, _ in pairs)


def test_weights_and_curves(case):
    outcomes, _ = case
    found = metrics.censoring_weights(outcomes, TIMES)
    assert_allclose(found.T, [weights(outcomes, time) for time in TIMES])
    assert_allclose(found.mean(axis=0), 1)
    expected = [[incidence(outcomes, time, cause) for time in TIMES] for cause in (1, 2, 3, 4)]
    assert_allclose(metrics.aalen_johansen(outcomes, TIMES, causes=4), expected)


def test_proper_scores(case):
    (t, e), cif = case
    w, risks = np.transpose([weights((t, e), time) for time in TIMES]), cif[:, 1]
    y = (t[:, None] <= TIMES) & (e[:, None] == 2)

    def average(losses):
        return np.trapezoid((w * losses).mean(axis=0), TIMES) / 9

    assert_allclose(metrics.brier_score((t, e), risks, TIMES, 2), (w * (y - risks) ** 2).mean(axis=0))
    log_loss = -np.log(np.where(y, risks, 1 - risks).clip(1e-7))
    assert_allclose(metrics.integrated_log_loss((t, e), risks, TIMES, 2), average(log_loss))
    train = t[::2], e[::2]
    null = np.array([incidence(train, time, 2) for time in TIMES])
    gain = 1 - average((y - risks) ** 2) / average((y - null) ** 2)
    assert_allclose(metrics.gain((t, e), risks, TIMES, 2, train=train), gain)
    assert_allclose(metrics.dependent_brier_score((t, e), risks, TIMES, 0, 2), average((y - risks) ** 2))
    assert_allclose(
        metrics.dependent_brier_score((t, e), risks, TIMES, 1e-7, 2), average((y - risks) ** 2), 1e-5
    )


def test_dependent_weights_give_events_their_share_of_the_curve(case):
    (t, e), _ = case
    curve, risks = metrics.copula_graphic((t, e), TIMES, 0.5), np.full((len(t), 5), 0.3)
    expected = np.trapezoid(curve * 0.3**2 + (1 - curve) * 0.7**2, TIMES) / 9
    assert_allclose(metrics.dependent_brier_score((t, e > 0), risks, TIMES, 0.5), expected)
    assert curve[-1] < metrics.kaplan_meier((t, e), TIMES)[-1]


def test_concordances_and_auc(case):
    (t, e), cif = case
    rows, risks, risk = len(t), cif[:, 0], cif[:, 0, -1]
    g, step, w = [followed((t, e), time) for time in t], np.searchsorted(TIMES, t), weights((t, e), 4)

    def gap(i, j):
        return risk[i] - risk[j]

    def comparable(i, j):
        return e[i] == 1 and (t[i] < t[j] or (t[i] == t[j] and e[j] != 1))

    def wolbers(i, j):
        if e[i] != 1 or t[i] > 7:
            return 0
        return 1 / (g[i] * g[j]) if e[j] > 1 and t[j] <= t[i] else comparable(i, j) / g[i] ** 2

    is_case = (e == 1) & (t <= 4)
    for found, expected in [
        (metrics.harrell_concordance((t, e), risk), pair_share(rows, comparable, gap)),
        (
            metrics.uno_concordance((t, e), risk, tau=7),
            pair_share(rows, lambda i, j: comparable(i, j) * (t[i] < 7) / g[i] ** 2, gap),
        ),
        (metrics.competing_concordance((t, e), risk, tau=7), pair_share(rows, wolbers, gap)),
        (
            metrics.antolini_concordance((t, e), risks, TIMES),
            pair_share(rows, comparable, lambda i, j: risks[i, step[i]] - risks[j, step[i]]),
        ),
        (
            metrics.auc((t, e), risk, 4),
            pair_share(rows, lambda i, j: is_case[i] * ~is_case[j] * w[i] * w[j], gap),
        ),
    ]:
        assert_allclose(found, expected)


def test_net_benefit_and_binned_calibration(case):
    (t, e), cif = case
    risk = cif[:, 0, -1]
    treated = risk >= 0.15
    observed = incidence((t[treated], e[treated]), 7, 1)
    assert_allclose(
        metrics.net_benefit((t, e), risk, 7, 0.15), treated.mean() * (observed - (1 - observed) * 0.15 / 0.85)
    )
    bins = metrics.risk_bins(risk, 3)
    gaps = [
        (b := bins == each).mean() * abs(incidence((t[b], e[b]), 7, 1) - risk[b].mean()) for each in set(bins)
    ]
    assert_allclose(metrics.one_calibration((t, e), risk, 7, bins=3).ece, sum(gaps))


@pytest.mark.parametrize("method", ["margin", "pseudo"])
def test_stand_in_times(case, method):
    (t, e), cif = case
    train, predicted = (t[::3], e[::3]), 20 * cif[:, 0, -1]

    def curve(outcomes):  # level within each hour
        return np.array([1 - sum(incidence(outcomes, hour, k) for k in (1, 2, 3)) for hour in range(10)])

    km, target, weight = curve(train), t.copy(), np.ones(len(t))
    for i in np.flatnonzero((e == 0) & (t < 10)):
        c, size = int(t[i]), len(train[0])
        margin = c + (km[c:].sum() / km[c] if km[c] > 1e-12 else 0)
        pseudo = (size + 1) * curve((np.r_[train[0], c], np.r_[train[1], 0])).sum() - size * km.sum()
        target[i], weight[i] = margin if method == "margin" else pseudo, 1 - km[c]
    errors = np.abs(target - predicted)
    expected = np.average(errors, weights=weight), np.sqrt(np.average(errors**2, weights=weight))
    assert_allclose(metrics.time_error((t, e), predicted, 10, method, train), expected)
