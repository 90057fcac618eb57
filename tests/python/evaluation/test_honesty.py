"""Where the rows or the curves cannot support a score, on synthetic outcomes."""

from dataclasses import replace

import numpy as np
import pytest

from fake_warehouse import seeded_export
from simulated_risks import simulated_export
from survhouse import evaluate, metrics, train
from survhouse.predictions import Predictions
from survhouse.reporting.cohort import Cohort
from survhouse.reporting.scores import SavedScores
from survhouse.reporting.sections import exhibits

TENSORS, TRUE = simulated_export(300, causes=1, censoring=0)
TEST = TENSORS.test
HALVED = replace(TRUE, cif=TRUE.cif / 2)


def with_labels(durations, events):
    return replace(
        TENSORS, test=replace(TEST, durations=np.asarray(durations, float), events=np.asarray(events))
    )


def find(scores, file="metrics", **wanted):
    return [row for row in scores.tables[file] if wanted.items() <= row.items()]


def ramps(hours, times):
    """Curves that climb from 0 at the landmark to 1 at each row's hour."""
    return Predictions(TEST.stay_ids, times, ((times - 24) / (hours[:, None] - 24)).clip(0, 1))


def share_of_pairs_in_order(durations, hours):
    sooner = durations[:, None] < durations
    return (hours[:, None] < hours)[sooner].mean()


@pytest.mark.parametrize("last_exit", [100, 25])  # the second is within the first of the 100 steps
def test_concordance_ranks_curves_that_all_end_at_one(last_exit):
    random = np.random.default_rng(0)
    durations = random.uniform(24 + (last_exit - 24) / 10, last_exit, 300)
    times = np.r_[np.linspace(24, 24 + 4 * (last_exit - 24), 400).clip(max=239)[1:250], 240]
    guesses = {
        name: 24 + (durations - 24) * np.exp(random.uniform(-noise, noise, 300))
        for name, noise in {"rough": 0.8, "close": 0.1}.items()
    }
    models = {name: ramps(hours, times) for name, hours in guesses.items()}
    assert all((model.cif[..., -1] == 1).all() for model in models.values())
    scores = evaluate(with_labels(durations, [1] * 300), models, goal="ranking", by="sex", resamples=20)
    for name, hours in guesses.items():
        for metric in ("c_harrell", "c_uno", "c_competing"):
            [row] = find(scores, model=name, metric=metric)
            assert row["value"] == pytest.approx(share_of_pairs_in_order(durations, hours))
    assert all(row["value"] > 0.9 for row in find(scores, "subgroups", model="close", metric="c_uno"))
    assert str(scores).index("\nclose") < str(scores).index("\nrough")
    assert (find(scores, model="close", metric="c_antolini")[0]["value"] is None) == (last_exit == 25)


def test_an_order_that_is_only_rounding_gives_no_value():
    durations = np.r_[np.linspace(30, 200, 280), [240] * 20]
    rounding = 1 - np.random.default_rng(0).random((300, 1)) * 1e-7
    scores = evaluate(with_labels(durations, durations < 240), Predictions(TEST.stay_ids, [240], rounding))
    for metric in ("c_harrell", "c_uno", "c_competing", "auc"):
        assert find(scores, metric=metric)[0]["value"] is None
        assert "risk of 1" in find(scores, "notes", table="metrics", metric=metric)[0]["reason"]


def test_equal_curves_tie():
    same = replace(TRUE, cif=np.tile(TRUE.cif[:1], (900, 1, 1)))
    assert find(evaluate(TENSORS, same, resamples=0), metric="c_harrell")[0]["value"] == 0.5


@pytest.mark.parametrize(
    ("deaths", "apart", "is_ranked"), [(1, 2, False), (9, 2, False), (12, 1, False), (10, 2, True)]
)
def test_few_events_give_no_interval_and_no_ranking(deaths, apart, is_ranked):
    events = np.zeros(300, int)
    events[: deaths * apart : apart] = 1  # neighbouring stays are one patient's
    durations = np.where(events, 50, 240)
    durations[-1] = 100
    scores = evaluate(with_labels(durations, events), {"worse": TRUE, "better": HALVED}, resamples=50)
    for table in ("metrics", "differences", "dependence", "dependence_differences", "decision_curves"):
        assert any(row["low"] is not None for row in scores.tables[table]) == is_ranked
    assert find(scores, model="worse", metric="ibs")[0]["value"] > 0
    printed = str(scores)
    assert (printed.index("\nbetter") < printed.index("\nworse")) == is_ranked
    assert ("minus the best" in printed) == ("The order by IBS" in printed) == is_ranked
    assert ("no ranking: fewer than 10 patients had the event" in printed) != is_ranked


def test_few_events_are_counted_at_each_time_and_in_each_subgroup():
    scores = evaluate(TENSORS, TRUE, times=[26, 240], by="hospital", resamples=50)
    early, late = find(scores, metric="brier")
    assert early["low"] is None and late["low"] is not None
    assert all(row["low"] is None for row in scores.tables["subgroups"])


def test_a_horizon_past_follow_up_is_scored_as_far_as_it_can_be():
    closing = np.linspace(40.5, 239.5, 300)
    tensors = with_labels(np.minimum(TEST.durations, closing), TEST.events * (TEST.durations <= closing))
    last = np.floor(np.sort(tensors.test.durations)[-5])
    scores = evaluate(tensors, TRUE, resamples=200)
    assert f"scored up to {last:g} h" in str(scores)
    assert scores.tables == evaluate(tensors, TRUE, horizon=last, resamples=200).tables
    assert find(scores, metric="ibs")[0]["low"] > 0 and find(scores, metric="auc")[0]["time"] == last
    with pytest.raises(metrics.UndefinedMetric, match=r"the last that can be scored is 7\.25"):
        metrics.brier_score(([2, 7.259], [1, 0]), [[0.5], [0.5]], [10])


def test_a_report_ends_where_the_scores_do(tmp_path):
    tensors = seeded_export(tmp_path, stays=600)
    test = tensors.test
    tensors = replace(
        tensors,
        test=replace(
            test, durations=test.durations.clip(max=150.5), events=test.events * (test.durations < 150.5)
        ),
    )
    evaluate(tensors, train(tensors, tmp_path / "run", "aalen-johansen"), tmp_path / "scores", resamples=0)
    parts = [part for _, part in exhibits(Cohort(tensors), SavedScores(tmp_path / "scores", tensors), None)]
    assert "Follow-up ended before the horizon, so predictions made at 24 h were scored up to 150 h." in parts
    [at_times] = [part for part in parts if getattr(part, "name", "") == "scores_at_times"]
    assert at_times.rows[0] == ["Death by 150 h"] and at_times.rows[1][1] == "0.500"


def test_ibs_is_as_the_manual_defines_it():
    times = 24 + (240 - 24) * np.arange(1, 101) / 100
    risks = np.array([np.interp(times, TRUE.times, curve) for curve in TRUE.cif[600:, 0]])
    brier = (((TEST.durations[:, None] <= times) * TEST.events[:, None] - risks) ** 2).mean(axis=0)
    [row] = find(evaluate(TENSORS, TRUE, resamples=0), metric="ibs")
    assert row["value"] == pytest.approx((brier.sum() - brier[0] / 2 - brier[-1] / 2) / 99)


@pytest.mark.parametrize(("censored", "cautions"), [(2, 0), (60, 1)])
def test_censoring_gets_one_line_of_caution_when_it_matters(censored, cautions):
    lost = np.arange(300) < censored
    scores = evaluate(with_labels(np.where(lost, 25, TEST.durations), TEST.events * ~lost), TRUE, resamples=0)
    assert str(scores).count("Caution") == cautions and "mae_" not in str(scores)
    assert find(scores, "notes", kind="assumes_more")
