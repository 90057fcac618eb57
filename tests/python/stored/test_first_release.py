"""What release 0.1.0 stored still opens, and its folders can be written again. `write.py` made the files."""

import json
import os
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest

import survhouse
from fake_warehouse import seeded_export, write_warehouse
from survhouse import SurvhouseError
from survhouse.predictions import Predictions
from survhouse.spreadsheet import read_csv

NETWORK = {"epochs": 1, "width": 4, "layers": 1}


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as tar:
        tar.extractall(tmp_path, filter="data")
    return tmp_path


def warehouse(old, change=lambda tables: None):
    tables = json.loads((old / "tables.json").read_text())
    change(tables)
    return write_warehouse(old / "home", **tables)


def test_tensors_open_whole(old):
    tensors = survhouse.load(old / "tensors", verify=True)
    again = survhouse.export("eicu", old / "again", home=warehouse(old))
    assert tensors.test.stay_ids.tolist() == again.test.stay_ids.tolist()
    np.testing.assert_allclose(tensors.train.x, again.train.x, atol=1e-6)


def test_each_model_gives_its_stored_predictions(old):
    home = warehouse(old)
    runs = [file.parents[1] for file in old.glob("**/model/model.json")]
    assert len(runs) == 9
    for run in runs:
        stored = Predictions.load(run / "predictions.npz")
        again = Predictions.load(survhouse.predict(run, "eicu", old / "out", home=home))
        assert again.stay_ids.tolist() == stored.stay_ids.tolist()
        np.testing.assert_allclose(again.cif, stored.cif, atol=1e-5)


def test_predictions_get_their_stored_scores(old):
    scores = survhouse.evaluate(old / "tensors", [old / "blend", old / "cox"], resamples=0)
    for row, stored in zip(scores.tables["metrics"], read_csv(old / "scores/metrics.csv"), strict=True):
        assert (row["model"], row["metric"]) == (stored["model"], stored["metric"])
        if row["metric"] not in ("c_harrell", "c_uno", "c_competing"):  # these now rank by the whole curve
            assert row["value"] == (
                pytest.approx(float(stored["value"]), rel=1e-6) if stored["value"] else None
            )
    assert survhouse.evaluate(old / "tensors", old / "predicted", resamples=0).tables["metrics"]


def test_scores_and_a_sweep_are_reported(old):
    page = survhouse.report(
        old / "tensors", old / "new/report.html", old / "scores", old / "sweep"
    ).read_text()
    assert 'id="model_comparison"' in page and 'id="sweep_grid"' in page
    assert "The inputs of blend and cox were not recorded" in page


def test_a_trained_models_predictions_still_know_their_task(old):
    home = warehouse(old, lambda tables: tables["settings"].update(outcome="unit_exit"))
    with pytest.raises(SurvhouseError, match="outcome = death, but the export has unit_exit"):
        survhouse.evaluate(survhouse.export("eicu", old / "other", home=home), old / "cox")


def test_a_model_on_its_own_warehouse_predicts_only_its_test_patients(old):
    def resplit(tables):
        tables["cohort"]["split"] = [
            "test" if patient % 2 else "train" for patient in tables["cohort"]["patient_id"]
        ]

    test = survhouse.load(old / "tensors").test
    file = survhouse.predict(old / "cox", "eicu", old / "out", home=warehouse(old, resplit))
    assert (
        Predictions.load(file).stay_ids.tolist()
        == test.stay_ids[test.patient_ids.astype(int) % 2 == 1].tolist()
    )


def test_a_model_on_another_hospital_keeps_every_row_and_says_that_it_cannot_check(old, capsys):
    other = seeded_export(old / "other", stays=160, seed=1, features=1, num_windows=2, window_size_hours=12)
    file = survhouse.predict(old / "cox", "eicu", old / "out", split="all", home=old / "other/warehouse")
    assert len(Predictions.load(file).stay_ids) == 160
    assert "does not record whom it was trained on" in capsys.readouterr().err
    assert "may have been trained on these people" in str(survhouse.evaluate(other, file, resamples=0))


WRITERS = {
    "cox/model/model.json": lambda old: survhouse.train(old / "tensors", old / "cox", "aalen-johansen"),
    "predicted/absent_features.json": lambda old: survhouse.predict(
        old / "blend", "eicu", old / "predicted", home=warehouse(old)
    ),
    "scores/notes.csv": lambda old: survhouse.evaluate(
        old / "tensors", old / "cox", old / "scores", resamples=0
    ),
    "sweep/summary.json": lambda old: survhouse.sweep(
        old / "tensors", old / "sweep", NETWORK, trials=2, losses=["ipcw"], backbones=["mlp"]
    ),
    "paper/report_files/settings.tex": lambda old: survhouse.report(
        seeded_export(old / "few", stays=10), old / "paper/report.html"
    ),
    "tensors/scaler.pkl": lambda old: survhouse.export("eicu", old / "tensors", home=warehouse(old)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_folder_is_replaced_unless_a_file_was_edited(old, name):
    file = old / name
    original = shutil.copy2(file, old / "original")
    edited, an_hour_later = file.read_bytes() + b" ", file.stat().st_mtime + 3600
    file.write_bytes(edited)
    os.utime(file, (an_hour_later, an_hour_later))
    with pytest.raises(SurvhouseError, match=f"would overwrite .*{name}"):
        WRITERS[name](old)
    assert file.read_bytes() == edited
    shutil.copy2(original, file)
    written = file.stat().st_mtime
    WRITERS[name](old)
    assert file.stat().st_mtime != written


def test_a_users_file_among_scores_is_known_by_its_form(old):
    times = (old / "scores/notes.csv").stat()
    (old / "scores/notes.csv").write_text("my,notes\n")
    os.utime(old / "scores/notes.csv", (times.st_atime, times.st_mtime))
    with pytest.raises(SurvhouseError, match=r"would overwrite .*notes\.csv"):
        WRITERS["scores/notes.csv"](old)
