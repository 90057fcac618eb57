"""`survhouse train`, as its users run it."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import survhouse
from fake_warehouse import seeded_export
from survhouse import SurvhouseError
from survhouse.cli import main
from survhouse.predictions import Predictions


@pytest.fixture(scope="module")
def tensors(tmp_path_factory):
    return seeded_export(tmp_path_factory.mktemp("export"), stays=400, causes=("death", "discharge"))


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("[!.]*") if file.is_file()}


class Flat:
    """A model of a user's, whose state is no dict of arrays."""

    def __init__(self, risk=0.1):
        self.risk = risk

    def fit(self, task, train, val):
        self.extras = train.inputs.extras
        return object()

    def predict(self, task, state, inputs):
        return np.zeros((len(inputs), task.causes, len(task.times))) + self.risk


def test_evaluate_reads_what_train_writes(tensors, tmp_path):
    for model in ("blend", "aalen-johansen"):
        assert main(["train", str(tensors.path), "--model", model, "--out", str(tmp_path / model)]) == 0
    files = list(tmp_path.glob("*/predictions.npz"))
    rows = survhouse.evaluate(tensors, files, resamples=0).tables["metrics"]
    gains = {(row["model"], row["cause"]): row["value"] for row in rows if row["metric"] == "gain"}
    assert gains["blend", 1] > 0.05
    assert gains["aalen-johansen", 1] == pytest.approx(0, abs=1e-6)
    assert all(file.stat().st_mode & 0o077 == 0 for file in tmp_path.rglob("[!.]*"))


@pytest.mark.parametrize("model", ["blend", "mlp"])
def test_test_rows_move_nothing_but_their_own_predictions(tensors, tmp_path, model):
    test = tensors.test
    x = np.concatenate([test.x[:1], 3 * test.x[1:]])
    changed = replace(
        tensors, test=replace(test, x=x, events=test.events[::-1], durations=test.durations[::-1])
    )
    first, second = (
        Predictions.load(survhouse.train(export, tmp_path / name, model)).cif
        for name, export in {"a": tensors, "b": changed}.items()
    )
    assert contents(tmp_path / "a" / "model") == contents(tmp_path / "b" / "model")
    assert np.array_equal(first[0], second[0]) and not np.array_equal(first[1], second[1])


def test_a_killed_run_leaves_earlier_results_and_the_rerun_gives_the_same_bytes(tensors, tmp_path):
    survhouse.train(tensors, tmp_path / "clean")
    survhouse.train(tensors, tmp_path / "out", "aalen-johansen")
    earlier = contents(tmp_path / "out")
    killed_while_saving = (
        "import os, shutil, sys, survhouse\n"
        "shutil.copyfile = lambda *_: os.kill(os.getpid(), 9) if 'torch' not in sys.modules else 0\n"
        "survhouse.train(*sys.argv[1:])"
    )
    command = [sys.executable, "-c", killed_while_saving, tensors.path, tmp_path / "out"]
    assert subprocess.run(command).returncode == -9, "the default model must not import torch"
    left = contents(tmp_path / "out")
    assert {name: data for name, data in left.items() if not name.parts[0].startswith(".")} == earlier
    survhouse.train(tensors, tmp_path / "out")
    assert contents(tmp_path / "out") == contents(tmp_path / "clean")


def test_ablations_hide_each_modality(tensors, tmp_path):
    def with_reports(split):
        return replace(split, rad=np.ones((len(split), 3), "f4"), rad_mask=np.ones(len(split), "f4"))

    tensors = replace(tensors, **{name: with_reports(tensors[name]) for name in ("train", "val", "test")})
    for settings, widths in [({}, [8, 3, 1]), ({"icd": "false"}, [3, 1]), ({"radiology": False}, [8])]:
        survhouse.train(tensors, tmp_path, model := Flat(), settings)
        assert [extra.shape[1] for extra in model.extras] == widths


def test_the_documented_model_trains_and_predicts_only_when_named(tensors, tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "models.md").read_text()
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    model, home = f"{tmp_path}/mine.py:Logistic", tensors.path.parent / "warehouse"
    trained = survhouse.train(tensors, tmp_path / "run", model, {"strength": "1"})
    with pytest.raises(SurvhouseError, match="name it with --model"):
        survhouse.predict(tmp_path / "run", "eicu", tmp_path / "other", home=home)
    again = survhouse.predict(tmp_path / "run", "eicu", tmp_path / "other", home=home, model=model)
    assert again.read_bytes() == trained.read_bytes()


def test_an_unsaved_model_leaves_no_stale_one(tensors, tmp_path):
    survhouse.train(tensors, tmp_path, "aalen-johansen")
    survhouse.train(tensors, tmp_path, Flat())
    assert list(contents(tmp_path)) == [Path("predictions.npz")]


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ("xgboost", {}, "no model 'xgboost'. Choose blend"),
        ("absent.py:Mine", {}, "no file absent.py"),
        ("blend", {"loss": "ipcw"}, "blend has no option 'loss'"),
        ("blend", {"icd": "maybe"}, "icd is 'maybe', but must be true or false"),
        ("mlp", {"loss": "cox"}, "loss is 'cox', but must be 'ipcw', "),
        ("mlp", {"epochs": "0"}, "epochs is '0', but must be above 0"),
        ("mlp", {"width": "1.5"}, "width is '1.5', but must be a whole number"),
        ("mlp", {"dropout": "nan"}, "dropout is 'nan', but must be a number"),
        ("mlp", {"dropout": 1}, "dropout is '1', but must be at most 0.95"),
        ("mlp", {"device": "tpu"}, "no device 'tpu'"),
        ("transformer", {"width": 30}, "multiple of 4"),
        ("mlp", {"learning_rate": 1e30}, "loss became NaN in epoch 1.*learning_rate"),
        (Flat, {}, "give an object"),
        (Flat(0.6), {}, "Flat gave invalid curves.*sum past 1"),
        (Flat(20), {}, "Flat gave invalid curves.*outside"),
    ],
)
def test_faults_are_named_and_write_nothing(tensors, tmp_path, model, settings, message):
    with pytest.raises(SurvhouseError, match=message):
        survhouse.train(tensors, tmp_path, model, settings)
    assert not contents(tmp_path)


def test_unusable_training_rows_are_named(tensors, tmp_path):
    train = tensors.train
    for change, message in [
        ({"events": 0 * train.events}, "no events"),
        ({"x": train.x * np.nan}, "hold NaN"),
    ]:
        with pytest.raises(SurvhouseError, match=message):
            survhouse.train(replace(tensors, train=replace(train, **change)), tmp_path)


def test_a_missing_extra_gets_its_command(tensors, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("survhouse.errors.find_spec", lambda module: None)
    assert main(["train", str(tensors.path), "--model", "gru", "--out", str(tmp_path)]) == 1
    assert re.search(r"needs torch.*pip install.*\[models\]", capsys.readouterr().err)


def test_a_missing_openmp_library_gets_its_command(tensors, tmp_path, monkeypatch):
    def fail_as_on_macos(_):
        raise OSError("dlopen(lib_lightgbm.dylib, 0x0006): Library not loaded: @rpath/libomp.dylib")

    monkeypatch.setattr("survhouse.models.catalogue.import_module", fail_as_on_macos)
    with pytest.raises(SurvhouseError, match="brew install libomp"):
        survhouse.train(tensors, tmp_path)
