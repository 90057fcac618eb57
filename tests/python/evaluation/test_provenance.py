"""Results of another task, or of other rows, are refused. All the data is synthetic."""

from dataclasses import replace

import numpy as np
import pytest

import survhouse
from fake_warehouse import seeded_export
from survhouse import SurvhouseError
from survhouse.predictions import Predictions
from survhouse.reporting import model_inputs
from survhouse.reporting.scores import SavedScores


@pytest.fixture(scope="module")
def tensors(tmp_path_factory):
    return seeded_export(tmp_path_factory.mktemp("export"), stays=500, landmark_hours=[24, 48])


@pytest.fixture(scope="module")
def run(tensors):
    return survhouse.train(tensors, tensors.path.parent / "run", "cox", {"icd": False})


@pytest.fixture(scope="module")
def scores(tensors, run):
    made, folder = Predictions.load(run), tensors.path.parent
    np.savez(
        folder / "bare.npz", stay_ids=made.stay_ids, times=made.times, cif=made.cif, landmarks=made.landmarks
    )
    survhouse.evaluate(tensors, [run, folder / "bare.npz"], folder / "scores", resamples=0)
    return folder / "scores"


def with_settings(tensors, **settings):
    return replace(tensors, manifest=tensors.manifest | {"settings": tensors.manifest["settings"] | settings})


def shifted(tensors, split):
    """The same numbers of rows and events, one of them a minute earlier."""
    durations = tensors[split].durations.copy()
    durations[tensors[split].events.argmax()] -= 1 / 60
    return replace(tensors, **{split: replace(tensors[split], durations=durations)})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: with_settings(t, outcome="unit_exit"), "outcome = death, but .* has unit_exit"),
        (lambda t: with_settings(t, require_at_risk=False), "require_at_risk = true, but .* has false"),
        (
            lambda t: with_settings(t, landmark_hours=[12, 24]),
            r"landmark_hours = \[24, 48\], but .* \[12, 24\]",
        ),
        (lambda t: with_settings(t, max_horizon_hours=120), "max_horizon_hours = 240, but .* has 120"),
        (lambda t: replace(t, causes={1: "relapse"}), r"causes = \[death\], but .* \[relapse\]"),
        (lambda t: shifted(t, "test"), "other rows or labels: 1 of|rows or events differ"),
    ],
)
def test_evaluate_and_report_refuse_another_task(tensors, run, scores, tmp_path, change, message):
    with pytest.raises(SurvhouseError, match=message):
        survhouse.evaluate(change(tensors), run, tmp_path / "out")
    with pytest.raises(SurvhouseError, match=message):
        survhouse.report(change(tensors), tmp_path / "out/report.html", scores)
    assert not (tmp_path / "out").exists()


def test_a_gain_over_other_training_rows_is_not_reported(tensors, scores):
    with pytest.raises(SurvhouseError, match="rows or events differ"):
        SavedScores(scores, shifted(tensors, "train"))


def test_provenance_survives_loading_and_saving(tensors, run, tmp_path):
    file = replace(Predictions.load(run), censoring="marginal").save(tmp_path / "copy.npz")
    with pytest.raises(SurvhouseError, match="outcome = death"):
        survhouse.evaluate(with_settings(tensors, outcome="unit_exit"), file)


def test_a_shorter_horizon_is_scored_only_on_request_and_its_labels_are_still_checked(tensors, run):
    def cut(split):
        return replace(
            split, durations=split.durations.clip(max=120), events=split.events * (split.durations <= 120)
        )

    shorter = replace(
        with_settings(tensors, max_horizon_hours=120),
        horizon=120,
        train=cut(tensors.train),
        test=cut(tensors.test),
    )
    with pytest.raises(SurvhouseError, match="pass --horizon 120"):
        survhouse.evaluate(shorter, run)
    first, second = (
        survhouse.evaluate(export, run, horizon=120, resamples=0) for export in (shorter, tensors)
    )
    assert first.tables == second.tables
    with pytest.raises(SurvhouseError, match="other rows or labels"):
        survhouse.evaluate(shifted(shorter, "test"), run, horizon=120)


def test_a_report_on_other_features_says_what_each_model_was_given(tensors, run, scores, tmp_path):
    plain = seeded_export(tmp_path, stays=500, landmark_hours=[24, 48], timeseries=False)
    basic = survhouse.train(plain, tmp_path / "basic", "cox", {"icd": False})
    same = survhouse.train(plain, tmp_path / "same", "cox")
    null = survhouse.train(plain, tmp_path / "null", "aalen-johansen")
    survhouse.evaluate(plain, [run, basic, same, null], tmp_path / "scores", resamples=0)
    vitals = "Vital 0, Vital 1, Vital 2, Vital 3 (windows of 4 h, 6 in all)"
    assert model_inputs.table(SavedScores(tmp_path / "scores", plain), plain).rows == [
        ["run", "cox", "eICU", f"{vitals}; Age, Sex, Unit"],
        ["basic", "cox", "eICU", "Age, Sex, Unit"],
        ["same", "cox", "eICU", "Those of this export"],
        ["null", "aalen-johansen", "eICU", "None"],
    ]
    page = survhouse.report(plain, tmp_path / "report.html", scores).read_text()
    assert page.count("The inputs of run are not those of the export") == 2  # over the scores, and in Methods
    assert "The inputs of bare were not recorded" in page and f"of the same rows with: {vitals}" in page


def test_true_risks_know_their_outcome(tensors, tmp_path):
    truth = survhouse.synth("eicu", tmp_path, stays=3) / "true_risks/death.npz"
    with pytest.raises(SurvhouseError, match="outcome = death"):
        survhouse.evaluate(with_settings(tensors, outcome="unit_exit"), truth, ignore_unknown_stays=True)
