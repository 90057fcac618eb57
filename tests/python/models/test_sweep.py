"""`survhouse sweep`, on a synthetic export and a tiny grid."""

import json
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import torch

import survhouse
from fake_warehouse import seeded_export
from survhouse import SurvhouseError
from survhouse.models.scoring import scores
from survhouse.models.sweep import summarise
from survhouse.predictions import Predictions
from survhouse.reporting.sweep import read_grid
from survhouse.spreadsheet import read_csv

GRID = {"trials": 4, "losses": ["ipcw", "deephit"], "backbones": ["mlp", "resnet"]}
FIXED = {"epochs": 2, "width": 8}
# A worker that starts its trials when told to, and is killed in the middle of the one that argv names.
WORKER = f"""
import itertools, os, sys, torch, survhouse
from survhouse.models.network import Network
torch.set_num_threads(1)
fit, calls = Network.fit, itertools.count(1)
def fit_until_killed(*arguments):
    if next(calls) == int(sys.argv[3]):
        print("holding a trial", flush=True)
        input()
        os.kill(os.getpid(), 9)
    return fit(*arguments)
Network.fit = fit_until_killed
survhouse.sweep(*sys.argv[1:3], {FIXED}, **{GRID})
"""


@pytest.fixture(scope="module")
def tensors(tmp_path_factory):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield seeded_export(tmp_path_factory.mktemp("export"), stays=400, causes=("death", "discharge"))
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def swept(tensors, tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep") / "a 100% [odd]? name"
    survhouse.sweep(tensors, out, FIXED, **GRID)
    return out


def stored(out, query):
    with closing(sqlite3.connect(out / "trials" / "optuna.sqlite")) as connection:
        return connection.execute(query).fetchall()


def test_each_winner_is_the_best_on_validation_and_scores_as_evaluate_says(tensors, swept):
    rows = read_csv(swept / "sweep.csv")
    assert len(rows) == 2 * 2 * 2 * 2
    query = """select study_name, objective, min(value), max(value), count(*)
        from studies join trials using (study_id) join trial_values using (trial_id) group by 1, 2"""
    trials = {(name, objective): values for name, objective, *values in stored(swept, query)}
    for row in rows:
        objective = ["ibs", "concordance"].index(row["selected_by"])
        *extremes, count = trials[f"{row['loss']}-{row['backbone']}", objective]
        assert (float(row[f"val_{row['selected_by']}"]), count) == (pytest.approx(extremes[objective]), 4)
        assert "width" not in json.loads(row["options"])
    metrics = survhouse.evaluate(tensors, [swept / "ipcw-mlp-by-ibs"], resamples=0).tables["metrics"]
    gains = [row["value"] for row in metrics if row["metric"] == "gain"]
    assert gains == pytest.approx([float(row["gain"]) for row in rows[:2]], abs=1e-6)


def test_workers_share_a_sweep_and_a_killed_trial_is_run_again(tensors, swept, tmp_path, monkeypatch):
    from survhouse.models.study import CellTrials

    command = [sys.executable, "-c", WORKER, tensors.path, tmp_path, "6"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:
        assert worker.stdout.readline() == "holding a trial\n"
        ensure, run, ran = CellTrials.ensure, CellTrials._run, []

        def kill_it_once_all_else_is_done(*arguments):
            if arguments[-1]:
                assert len(ran) == 10
                worker.communicate("\n")
            return ensure(*arguments)

        monkeypatch.setattr(CellTrials, "ensure", kill_it_once_all_else_is_done)
        monkeypatch.setattr(CellTrials, "_run", lambda *arguments: ran.append(1) or run(*arguments))
        survhouse.sweep(tensors, tmp_path, FIXED, **GRID)
    assert (worker.returncode, len(ran), stored(tmp_path, "select count(*) from trials")) == (-9, 11, [(16,)])
    for name in ("sweep.csv", "summary.json", "deephit-resnet-by-concordance/predictions.npz"):
        assert (tmp_path / name).read_bytes() == (swept / name).read_bytes()


def test_test_outcomes_choose_nothing(tensors, swept, tmp_path):
    eventless = replace(tensors, test=replace(tensors.test, events=0 * tensors.test.events))
    summary = survhouse.sweep(eventless, tmp_path, FIXED, **GRID | {"backbones": ["mlp"]})
    assert set(summary.values()) == {None}
    expected = [row["options"] for row in read_csv(swept / "sweep.csv") if row["backbone"] == "mlp"]
    assert [row["options"] for row in read_csv(tmp_path / "sweep.csv")] == expected


@pytest.mark.parametrize("room", [100, 20_000, 70_000])
def test_a_full_disk_is_named_and_the_sweep_goes_on_afterwards(tensors, swept, tmp_path, room):
    one = GRID | {"losses": ["ipcw"], "backbones": ["mlp"]}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(SurvhouseError, match="disk is full") as error:
            survhouse.sweep(tensors, tmp_path, FIXED, **one)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "\n" not in str(error.value)
    survhouse.sweep(tensors, tmp_path, FIXED, **one)
    assert read_csv(tmp_path / "sweep.csv") == read_csv(swept / "sweep.csv")[:4]


@pytest.mark.parametrize(
    "name", ["summary.json", "sweep.csv", "ipcw-mlp-by-ibs/model/model.json", "trials/optuna.sqlite"]
)
def test_a_users_file_stops_the_sweep_before_any_trial(tensors, tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(SurvhouseError, match="choose another --out"):
        survhouse.sweep(tensors, tmp_path, FIXED, **GRID)
    assert (tmp_path / name).read_text() == "mine"
    assert not (tmp_path / "trials/ipcw-mlp").exists()


def test_a_narrower_sweep_keeps_the_other_winners(tensors, swept, tmp_path):
    out = shutil.copytree(swept, tmp_path / "copy")
    survhouse.sweep(tensors, out, FIXED, **GRID | {"backbones": ["mlp"]})
    assert (out / "ipcw-resnet-by-ibs/predictions.npz").is_file()
    survhouse.sweep(tensors, out, FIXED, **GRID)
    assert (out / "sweep.csv").read_bytes() == (swept / "sweep.csv").read_bytes()


def test_a_report_takes_only_its_own_exports_sweep(tensors, swept):
    assert read_grid(swept, tensors).inputs["static"] == ["age", "sex", "unit"]
    with pytest.raises(SurvhouseError, match=r"not a sweep of the export.*other rows or labels"):
        read_grid(swept, replace(tensors, test=replace(tensors.test, events=tensors.test.events[::-1])))


def test_winners_get_no_score_from_few_events_or_saturated_curves(tensors):
    test = tensors.test
    certain = Predictions(test.stay_ids, [25, 240], np.zeros((len(test), 2, 2)) + np.array([[1], [0]]))
    found = scores(certain, tensors, "test")
    assert np.isnan(found[1]["concordance"]) and found[1]["ibs"] > 0 and found[2]["concordance"] == 0.5
    nine_deaths = test.events * ((test.events == 2) | ((test.events == 1).cumsum() < 10))
    assert list(scores(certain, replace(tensors, test=replace(test, events=nine_deaths)), "test")) == [2]


def test_summary_by_hand():
    gains = {"a": [0.1, 0.2, 0.5], "b": [0.3, 0.25, 0.0]}
    rows = [
        {"loss": loss, "backbone": backbone, "selected_by": by, "gain": gain + cause - lost}
        for loss in gains
        for backbone, gain in enumerate(gains[loss])
        for by, lost in {"ibs": 0, "concordance": 0.04 * (loss == "a")}.items()
        for cause in (-0.01, 0.01)
    ]
    assert list(summarise(rows).values()) == pytest.approx([0.2, 0.35, 0.02])


def test_faults_are_named(tensors, swept, tmp_path):
    eventless = replace(tensors, val=replace(tensors.val, events=0 * tensors.val.events))
    one = {"trials": 1, "losses": ["ipcw"], "backbones": ["mlp"]}
    for arguments, options, message in [
        ((tensors, swept, FIXED), GRID | {"seed": 1}, "begun with another seed"),
        ((tensors, swept, FIXED | {"epochs": 3}), GRID, "begun with another epochs"),
        ((seeded_export(tmp_path, stays=300), swept, FIXED), GRID, "begun with another export"),
        ((eventless, tmp_path / "a"), one, "too few events"),
        ((tensors, tmp_path / "b"), {"losses": ["cox"]}, "losses is 'cox', but must be"),
        ((tensors, tmp_path / "c", {"learning_rate": 1e30}), one, "NaN in every trial"),
    ]:
        with pytest.raises(SurvhouseError, match=message):
            survhouse.sweep(*arguments, **options)
