"""No one whom a model was trained on is scored, and no one else is lost. All the data is synthetic."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import survhouse
from fake_warehouse import seeded_tables, write_warehouse
from survhouse import SurvhouseError
from survhouse.models.trained_on import People, Sketch
from survhouse.predictions import Predictions
from survhouse.provenance import digests
from survhouse.reporting.scores import SavedScores
from survhouse.tensors.load import Split

STAYS, OPTIONS = 900, {"features": 1, "landmark_hours": [24, 48]}


def exported(folder, tables):
    return survhouse.export("eicu", folder / "tensors", home=write_warehouse(folder / "home", **tables))


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    tensors = exported(tmp_path_factory.mktemp("first"), seeded_tables(STAYS, **OPTIONS))
    survhouse.train(tensors, tensors.path.parent / "run", "forest", {"trees": 5, "leaf_rows": 1})
    return tensors


@pytest.fixture(scope="module")
def run(first):
    return first.path.parent / "run"


@pytest.fixture(scope="module")
def resplit(tmp_path_factory):
    tables = seeded_tables(STAYS, **OPTIONS)
    splits = np.random.default_rng(1).choice(["train", "val", "test"], STAYS, p=[0.4, 0.1, 0.5])
    tables["cohort"]["split"] = splits[tables["cohort"]["patient_id"]]
    return exported(tmp_path_factory.mktemp("resplit"), tables)


def test_after_a_new_split_only_strangers_are_scored(first, run, resplit, tmp_path, capsys):
    is_new = np.isin(resplit.test.patient_ids, first.test.patient_ids)
    file = survhouse.predict(run, "eicu", tmp_path / "out", home=resplit.path.parent / "home")
    assert f"Left out {(~is_new).sum()} of {len(is_new)} rows" in capsys.readouterr().out
    assert Predictions.load(file).stay_ids.tolist() == resplit.test.stay_ids[is_new].tolist()

    rival = survhouse.train(resplit, tmp_path / "rival", "aalen-johansen")
    scores = survhouse.evaluate(resplit, [rival, file], tmp_path / "scores", resamples=0, by="sex")
    assert sum(row["rows"] for row in scores.tables["outcomes"]) == is_new.sum()
    assert f"{(~is_new).sum()} of {len(is_new)} rows are left out for every model" in str(scores)
    assert SavedScores(tmp_path / "scores", resplit).scored.is_kept.tolist() == is_new.tolist()


@pytest.mark.parametrize("saved", [".", "model"])
def test_all_splits_of_its_own_warehouse_score_as_its_test_rows(first, run, tmp_path, saved):
    file = survhouse.predict(run / saved, "eicu", tmp_path, split="all", home=run.parent / "home")
    scores = (
        survhouse.evaluate(first, file, split="all", resamples=0),
        survhouse.evaluate(first, run, resamples=0),
    )
    everyone, tested = (
        [row["value"] for row in each.tables["metrics"] if row["metric"] == "ibs"] for each in scores
    )
    assert everyone == pytest.approx(tested)


@pytest.mark.parametrize("split", ["train", "val"])
def test_a_split_of_only_known_people_is_refused(run, tmp_path, split):
    with pytest.raises(SurvhouseError, match="trained on everyone"):
        survhouse.predict(run, "eicu", tmp_path, split=split, home=run.parent / "home")


def test_the_model_folder_alone_refuses_its_training_rows_and_takes_the_rest(run, resplit, tmp_path):
    alone = shutil.copytree(run / "model", tmp_path / "shared/model")
    with pytest.raises(SurvhouseError, match="trained on some of these rows"):
        survhouse.predict(alone, "eicu", tmp_path / "out", home=resplit.path.parent / "home")
    file = survhouse.predict(alone, "eicu", tmp_path / "out", home=run.parent / "home")
    assert file.read_bytes() == (run / "predictions.npz").read_bytes()


def test_another_hospital_with_the_same_ids_keeps_every_row(run, tmp_path):
    tables = seeded_tables(STAYS, seed=1, **OPTIONS)
    home = write_warehouse(tmp_path / "home", **tables)
    for saved in (run, shutil.copytree(run / "model", tmp_path / "model")):
        file = survhouse.predict(saved, "eicu", tmp_path / "out", split="all", home=home)
        assert len(Predictions.load(file).stay_ids) == len(tables["cohort"]["stay_id"])


def test_the_model_folder_holds_no_id_nor_a_hash_of_one(first, run):
    held = b"".join(file.read_bytes() for file in (run / "model").iterdir())
    hashes = np.r_[digests(first.train.stay_ids), digests(first.train.patient_ids)]
    assert not any(value.tobytes() in held for value in hashes)
    # Trying ids, even with a true time of death, finds strangers as readily as members.
    died = first.train.events > 0
    guesses = rows(20_000, 0, first_id=10**6)
    guesses = replace(
        guesses, durations=np.resize(first.train.durations[died], 20_000), events=np.ones(20_000, int)
    )
    sketch = Sketch.load(run / "model/sketch.npy")
    assert sketch.matches(guesses).sum() > died.sum() and not sketch.recognises(guesses)


def rows(count, seed, *, first_id=0, event_rate=0.3, days=20, traits=True):
    random, ids = np.random.default_rng(seed), np.arange(first_id, first_id + count).astype(str)
    events = (random.random(count) < event_rate).astype(int)
    durations = np.where(events, 24.0 * random.integers(1, days + 1, count), 1000)
    groups = {"sex": random.choice(["F", "M"], count)} if traits else {}
    return Split(None, None, durations, events, ids, ids, np.zeros(count), np.zeros(count), groups)


@pytest.mark.parametrize("traits", [True, False])
@pytest.mark.parametrize(("event_rate", "days"), [(0.03, 20), (0.3, 20), (1, 2)])
def test_who_is_who_when_outcomes_are_coarse(traits, event_rate, days):
    for seed in range(20):
        ours, theirs = (
            rows(400, [seed, place], event_rate=event_rate, days=days, traits=traits) for place in (0, 1)
        )
        assert People.of(ours).among(ours).all() and not People.of(ours).among(theirs).any()


def test_the_same_people_are_known_after_their_records_change():
    ours = rows(400, 0)
    later = ours.events == 0
    for changes in [
        {"durations": ours.durations + 1},  # a corrected clock
        {"groups": {}},
        {"stay_ids": np.char.add("9999", ours.stay_ids)},  # their next stays
        {"stay_ids": np.char.add("9999", ours.stay_ids), "groups": ours.groups | {"race": ours.stay_ids}},
        {
            "stay_ids": np.char.add("9999", ours.stay_ids),
            "groups": {"sex": np.char.lower(ours.groups["sex"])},
        },
        {"durations": np.where(later, 2000, ours.durations), "events": np.ones(400, int), "groups": {}},
    ]:
        assert People.of(ours).among(replace(ours, **changes)).all()
    assert not People.of(ours).among(replace(rows(400, 1), stay_ids=np.char.add("9999", ours.stay_ids))).any()
    grown = replace(
        ours, patient_ids=np.r_[ours.patient_ids[:300], np.char.add("new", ours.patient_ids[300:])]
    )
    assert People.of(ours).among(grown).tolist() == [True] * 300 + [False] * 100
