import csv
from dataclasses import replace

import numpy as np
import pytest

from simulated_risks import simulated_export
from survhouse import SurvhouseError, evaluate, metrics
from survhouse.evaluation.options import GOALS
from survhouse.predictions import Predictions, interpolate
from survhouse.spreadsheet import cell, read_csv

TENSORS, TRUE = simulated_export(300)
HALVED = replace(TRUE, cif=TRUE.cif / 2)


def find(scores, file="metrics", **wanted):
    return [row for row in scores.tables[file] if wanted.items() <= row.items()]


def value(scores, metric, cause=1, **wanted):
    (row,) = find(scores, metric=metric, cause=cause, **wanted)
    return row["value"]


def some_rows(predictions, rows):
    return Predictions(
        predictions.stay_ids[rows], predictions.times, predictions.cif[rows], predictions.landmarks[rows]
    )


def by_hand(split, cif, origin=24, horizon=240, rows=slice(None)):
    grid = metrics.score_times(origin, horizon)
    return (
        (split.durations[rows], split.events[rows]),
        interpolate(TRUE.times, cif, grid, origin)[rows, 0],
        grid,
    )


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("scores")


@pytest.fixture(scope="module")
def scores(out):
    return evaluate(TENSORS, {"true": TRUE, "=halved": HALVED}, out, times=[120, 48], by="sex", resamples=200)


def test_values_are_those_of_the_plain_functions(scores):
    outcomes, risks, grid = by_hand(TENSORS.test, TRUE.cif[600:])
    train = TENSORS.train.durations, TENSORS.train.events
    assert value(scores, "ibs", model="true") == pytest.approx(
        metrics.integrated_brier_score(outcomes, risks, grid)
    )
    assert value(scores, "gain", model="true") == pytest.approx(
        metrics.gain(outcomes, risks, grid, train=train)
    )
    assert value(scores, "c_uno", model="true") == pytest.approx(
        metrics.uno_concordance(outcomes, np.trapezoid(TRUE.cif[600:, 0], TRUE.times))
    )
    assert value(scores, "auc", model="true", time=48) == pytest.approx(
        metrics.auc(outcomes, TRUE.cif[600:, 0, 7], 48)
    )
    female = by_hand(TENSORS.test, TRUE.cif[600:], rows=TENSORS.test.groups["sex"] == "female")
    found = value(scores, "ibs", file="subgroups", model="true", group="female", rows=len(female[1]))
    assert found == pytest.approx(metrics.integrated_brier_score(*female))


def test_every_value_and_difference_has_an_interval(scores):
    rows = scores.tables["metrics"] + scores.tables["differences"] + scores.tables["dependence"]
    assert all(row["low"] <= row["value"] <= row["high"] for row in rows)


def test_differences_are_paired(scores):
    (same,) = find(scores, "differences", metric="c_harrell", cause=1)
    assert (same["value"], same["low"], same["high"]) == (0, 0, 0)
    (worse,) = find(scores, "differences", metric="ibs", cause=2, model="=halved", reference="true")
    assert worse["value"] == value(scores, "ibs", 2, model="=halved") - value(scores, "ibs", 2, model="true")
    assert worse["low"] > 0


def test_files(scores, out):
    assert (out / "metrics.csv").read_text().splitlines()[
        0
    ] == "model,landmark,cause,metric,time,value,low,high"
    for name, rows in scores.tables.items():
        assert len(read_csv(out / f"{name}.csv")) == len(rows) > 0
        with (out / f"{name}.csv").open() as file:
            assert not any(text.startswith("=") for row in csv.reader(file) for text in row)
    assert {row["group"] for row in read_csv(out / "subgroups.csv")} == {"female", "=1+1"}
    everything = "".join(file.read_text() for file in out.glob("*.[cj]s*")) + str(scores)
    assert not any(stay in everything.replace(",", " ").split() for stay in TENSORS.test.stay_ids[:20])


def test_only_text_is_guarded_from_spreadsheets():
    assert [cell(each) for each in ("@a", " -b", "'c", "d=", -0.5, None)] == [
        "'@a",
        "' -b",
        "''c",
        "d=",
        "-0.5",
        "",
    ]


def test_the_order_of_rows_and_other_splits_change_nothing():
    shuffled = some_rows(TRUE, 600 + np.random.default_rng(0).permutation(300))
    assert evaluate(TENSORS, shuffled, resamples=20).tables == evaluate(TENSORS, TRUE, resamples=20).tables


@pytest.mark.parametrize(
    ("goal", "lead"), list(zip(GOALS, ["IBS", "concordance", "MAE", "ICI", "net"], strict=True))
)
def test_the_goal_leads_the_table(scores, goal, lead):
    printed = str(replace(scores, settings=scores.settings | {"goal": goal})).splitlines()
    header = [index for index, line in enumerate(printed) if line.startswith("model")][-1]
    assert printed[header].split()[1] == lead
    assert printed[header + 2].startswith("true")


def test_censoring_is_stated_and_metrics_that_assume_more_are_flagged(scores):
    def flagged(scores):
        return {row["metric"] for row in find(scores, "notes", kind="assumes_more")}

    (summary,), test = scores.tables["censoring"], TENSORS.test
    assert summary["share_censored"] == ((test.events == 0) & (test.durations < 240)).mean()
    assert summary["largest_weight"] == pytest.approx(
        metrics.censoring_weights((test.durations, test.events), [240]).max()
    )
    assert summary["order_survives"] is not None
    assert value(scores, "ibs", file="dependence", model="true", kendall_tau=0) == value(
        scores, "ibs", model="true"
    )
    assert "ibs" in flagged(scores) and "nll" not in flagged(scores)
    cox = evaluate(TENSORS, TRUE, censoring="cox", by="sex", resamples=20)
    assert "Cox" in str(cox) and "ibs" not in flagged(cox) and "c_uno" in flagged(cox)
    assert value(cox, "ibs") != value(scores, "ibs", model="true")
    assert not flagged(evaluate(TENSORS, replace(TRUE, censoring="marginal"), resamples=0))
    assert not flagged(evaluate(*simulated_export(50, censoring=0), resamples=0))


def test_an_order_that_dependent_censoring_reverses_is_reported():
    tensors, true = simulated_export(1500, causes=1, censoring=1 / 100)
    scores = evaluate(tensors, {"true": true, "higher": replace(true, cif=true.cif**0.6)}, resamples=0)
    gaps = [row["value"] for row in scores.tables["dependence_differences"]]
    assert gaps[0] > 0 > gaps[-1]
    assert "CHANGES" in str(scores)


def test_a_failed_cox_model_is_never_replaced(monkeypatch):
    monkeypatch.setattr("survhouse.metrics._regression._ITERATIONS", 1)
    with pytest.raises(SurvhouseError, match=r"cox failed at landmark 24 h: .* did not converge"):
        evaluate(TENSORS, TRUE, censoring="cox")


def test_a_cause_without_events_leaves_only_its_own_metrics_empty():
    tensors = replace(TENSORS, test=replace(TENSORS.test, events=2 * (TENSORS.test.events > 0)))
    scores = evaluate(tensors, {"a": TRUE, "b": HALVED}, resamples=20, goal="ranking")
    assert value(scores, "c_harrell", model="a") is None
    assert value(scores, "ibs", model="a") > 0 and value(scores, "c_harrell", 2, model="a") > 0.5
    assert find(scores, "notes", metric="c_harrell", kind="undefined")[0]["reason"] == "no event of cause 1"
    assert "no event of cause 1" in str(scores) and str(scores).count("only reward low risks") == 1


@pytest.mark.parametrize("seed", range(12))
def test_tiny_cohorts_give_a_value_or_a_reason(seed):
    tensors, true = simulated_export(
        3 + seed, 1 + seed % 2, seed=seed, censoring=seed % 3 / 50, whole_hours=True
    )
    flat = replace(true, cif=0 * true.cif + seed % 4 / 6)
    scores = evaluate(tensors, {"true": true, "flat": flat}, by="sex", resamples=20)
    for table in ("metrics", "subgroups"):
        empty = [row for row in scores.tables[table] if row["value"] is None]
        assert len(empty) == len(find(scores, "notes", table=table, kind="undefined"))
    assert "flat" in str(scores)


def test_each_landmark_is_scored_on_its_own_rows_and_clock():
    tensors, true = simulated_export(100, landmarks=(24, 72))
    scores = evaluate(tensors, true, times=[48, 120], resamples=20)
    expected = metrics.integrated_brier_score(
        *by_hand(tensors.test, true.cif[400:], 72, rows=slice(100, None))
    )
    assert value(scores, "ibs", landmark=72) == pytest.approx(expected)
    assert [(row["landmark"], row["time"]) for row in find(scores, metric="auc", cause=1)] == [
        (24, 48),
        (24, 120),
        (72, 120),
    ]
    assert "IBS" in str(evaluate(tensors, true, times=[48], goal="decision", resamples=0))
    with pytest.raises(SurvhouseError, match="several landmarks"):
        evaluate(tensors, replace(some_rows(true, slice(400, 500)), landmarks=None))


def test_risk_starts_at_zero_when_the_cohort_is_not_required_to_be_at_risk():
    tensors, true = simulated_export(100, landmarks=(0,))
    tensors = replace(tensors, test=replace(tensors.test, landmarks=np.full(100, 24)))
    scores = evaluate(tensors, replace(true, landmarks=None), resamples=0)
    assert value(scores, "ibs") == pytest.approx(
        metrics.integrated_brier_score(*by_hand(tensors.test, true.cif[200:], 0))
    )


def test_a_shorter_horizon_cuts_follow_up():
    scores = evaluate(TENSORS, TRUE, horizon=120, resamples=0)
    assert value(scores, "ibs") == pytest.approx(
        metrics.integrated_brier_score(*by_hand(TENSORS.test, TRUE.cif[600:], horizon=120))
    )


def test_all_splits_fit_their_own_baseline():
    splits, grid = (TENSORS.train, TENSORS.val, TENSORS.test), metrics.score_times(24, 240)
    pooled = (
        np.concatenate([split.durations for split in splits]),
        np.concatenate([split.events for split in splits]),
    )
    null = Predictions(TRUE.stay_ids, grid, np.tile(metrics.aalen_johansen(pooled, grid), (900, 1, 1)))
    assert value(evaluate(TENSORS, null, split="all", resamples=0), "gain") == pytest.approx(0, abs=1e-12)


def test_resampling_hospitals_widens_intervals_when_they_differ():
    hospital = (np.argsort(np.argsort(TENSORS.test.events)) // 15).astype(str)
    tensors = replace(TENSORS, test=replace(TENSORS.test, groups={"hospital": hospital}))
    rows = [
        find(evaluate(tensors, TRUE, resamples=100, bootstrap_by=unit), metric="ibs")[0]
        for unit in ("patient", "hospital")
    ]
    assert rows[1]["high"] - rows[1]["low"] > 2 * (rows[0]["high"] - rows[0]["low"])


def test_unknown_stays_are_counted_and_can_be_ignored():
    extra = replace(TRUE, stay_ids=np.r_[["55555", "55556"], TRUE.stay_ids[2:]])
    with pytest.raises(SurvhouseError, match="2 of its stays are unknown") as error:
        evaluate(TENSORS, extra)
    assert "5555" not in str(error.value)
    assert "2 stays unknown" in str(evaluate(TENSORS, extra, resamples=0, ignore_unknown_stays=True))


@pytest.mark.parametrize(
    ("predictions", "options", "message"),
    [
        (some_rows(TRUE, slice(897)), {}, "3 of the 300 rows to score are missing"),
        (replace(TRUE, cif=TRUE.cif[:, 0]), {}, "1 causes, but the export has 2"),
        (replace(TRUE, times=TRUE.times * 60), {}, "past the horizon"),
        (replace(TRUE, times=TRUE.times / 24), {}, "before the horizon"),
        (TRUE, {"times": [300]}, "300 is past the horizon"),
        (TRUE, {"times": [48, np.nan]}, "--times is 'nan', but must be a number"),
        (TRUE, {"times": [24]}, "not after the landmark"),
        (TRUE, {"by": ["colour"]}, "must be 'sex'.*'hospital'"),
        (TRUE, {"goal": "best"}, "must be 'probability', "),
        (TRUE, {"threshold": 10}, "--threshold is '10', but must be below 1"),
        (TRUE, {"horizon": 300}, "--horizon 300 is past the horizon"),
        (TRUE, {"resamples": 5}, "at least 20, or 0"),
        (TRUE, {"resamples": 10**9}, "--resamples"),
        ([], {}, "at least one"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, predictions, options, message):
    with pytest.raises(SurvhouseError, match=message):
        evaluate(TENSORS, predictions, tmp_path / "scores", **options)
    assert not (tmp_path / "scores").exists()
