"""`survhouse predict`, between synthetic warehouses."""

import json
import shutil

import numpy as np
import pytest

import survhouse
from fake_warehouse import seeded_export, seeded_tables, seeded_warehouse, write_warehouse
from survhouse import SurvhouseError
from survhouse.cli import main


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("eicu")
    survhouse.train(seeded_export(folder, stays=600), folder / "run")
    return folder / "run"


def test_its_own_warehouse_gives_the_same_bytes(trained, tmp_path):
    again = survhouse.predict(trained, "eicu", tmp_path, home=trained.parent / "warehouse")
    assert again.read_bytes() == (trained / "predictions.npz").read_bytes()


def test_another_hospital_with_fewer_features(trained, tmp_path, monkeypatch, capsys):
    other = seeded_export(tmp_path, "mimiciv", stays=400, seed=1, features=3, icd=False)
    monkeypatch.setenv("SURVHOUSE_HOME", str(tmp_path / "warehouse"))
    assert main(["predict", str(trained), "mimiciv", "--split", "all", "--out", str(tmp_path / "out")]) == 0
    assert "masked: vital_3, diagnoses" in capsys.readouterr().out
    assert json.loads((tmp_path / "out" / "absent_features.json").read_text()) == ["vital_3", "diagnoses"]
    rows = survhouse.evaluate(other, [tmp_path / "out"], split="all", resamples=0).tables["metrics"]
    assert next(row["value"] for row in rows if row["metric"] == "gain") > 0.1


def test_categories_that_are_spelt_otherwise_count_as_absent(tmp_path, capsys):
    survhouse.train(seeded_export(tmp_path), tmp_path / "run", "mlp", {"epochs": 2})
    tables = seeded_tables(60, seed=1)
    statics = tables["statics"]
    spelt = {"F": "Female", "M": "Male"}
    variants = {
        "spelt": statics | {"category": [spelt.get(value, value) for value in statics["category"]]},
        "absent": statics | {"feature": np.where(statics["feature"] == "sex", "gender", statics["feature"])},
    }
    found = []
    for name, changed in variants.items():
        home, out = write_warehouse(tmp_path / name, **tables | {"statics": changed}), tmp_path / name / "out"
        found.append(survhouse.predict(tmp_path / "run", "eicu", out, split="all", home=home).read_bytes())
        assert json.loads((out / "absent_features.json").read_text()) == ["sex"]
    assert found[0] == found[1]
    assert "none of the model's categories in eicu, and so masked: sex" in capsys.readouterr().out


@pytest.mark.parametrize(
    "change",
    [
        {"outcome": "unit_exit"},
        {"num_windows": 3, "window_size_hours": 8},
        {"max_horizon_hours": 120},
        {"landmark_hours": [24, 48]},
        {"require_at_risk": False},
    ],
    ids=str,
)
def test_another_task_is_refused(trained, tmp_path, change):
    home = seeded_warehouse(tmp_path, "mimiciv", stays=40, **change)
    with pytest.raises(SurvhouseError, match=next(iter(change))):
        survhouse.predict(trained, "mimiciv", tmp_path / "out", home=home)


def test_trained_predictions_are_not_overwritten(trained):
    with pytest.raises(SurvhouseError, match="would overwrite"):
        survhouse.predict(trained, "eicu", trained, split="all", home=trained.parent / "warehouse")


def edit_description(folder, **changes):
    file = folder / "model.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: edit_description(folder, format_version=2), "Upgrade survhouse"),
        (lambda folder: edit_description(folder, model="mine.py:Mine"), "code is not in survhouse"),
        (lambda folder: edit_description(folder, layout={}), "damaged"),
        (lambda folder: np.savez(folder / "arrays.npz", trees=np.array([print])), "damaged"),
        (lambda folder: (folder / "arrays.npz").write_bytes(b"PK"), "damaged"),
        (lambda folder: (folder / "model.json").unlink(), "no saved model"),
    ],
)
def test_a_newer_damaged_or_pickled_model_is_refused(trained, tmp_path, spoil, message):
    spoil(shutil.copytree(trained / "model", tmp_path / "model"))
    with pytest.raises(SurvhouseError, match=message):
        survhouse.predict(tmp_path, "eicu", tmp_path / "out", home=trained.parent / "warehouse")
