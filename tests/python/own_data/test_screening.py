"""What training rows decide about a user's columns. All data here is synthetic."""

import numpy as np
import pandas as pd
import pytest

from survhouse.pipeline import run
from survhouse.tensors.giveaways import given_away


def cohort(n, seed, risk=0.0):
    """Exponential times under proportional hazards, censored at a uniform time."""
    random = np.random.default_rng(seed)
    hours, censoring = random.exponential(200, n) / np.exp(risk), random.uniform(1, 400, n)
    return (hours <= censoring) * 1, np.minimum(hours, censoring), random


def verdict(values, events, hours, is_category=False):
    return given_away(np.asarray(values, float), is_category, [events], hours)


LEAKS = {
    "the event, reversed": (lambda e, t, r: 1 - e, "gives away the event"),
    "the event, with errors": (lambda e, t, r: e ^ (r.random(len(e)) < 0.02), "gives away the event"),
    "one code of a destination": (
        lambda e, t, r: np.where(e, 3, r.choice([1, 2, 4, 5], len(e))),
        "gives away the event",
    ),
    "filled on death": (
        lambda e, t, r: np.where(e, r.random(len(e)), np.nan),
        "being empty gives away the event",
    ),
    "filled on most deaths": (
        lambda e, t, r: np.where(e & (r.random(len(e)) < 0.6), 1, np.nan),
        "being empty gives away the event",
    ),
    "days": (lambda e, t, r: (t / 24).round(), "gives away the time"),
    "a long stay": (lambda e, t, r: t > np.median(t), "gives away the time"),
    "the time, with noise": (lambda e, t, r: t * r.lognormal(0, 0.15, len(t)), "gives away the time"),
    "the time, or an earlier one": (
        lambda e, t, r: t / 24 * np.minimum(r.uniform(0, 2, len(t)), 1),
        "gives away the time",
    ),
    "filled in long stays": (
        lambda e, t, r: np.where(t > 60, r.random(len(t)), np.nan),
        "being empty gives away the time",
    ),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_leak_is_found(leak):
    make, expected = LEAKS[leak]
    for seed in range(5):
        events, hours, random = cohort(400, seed)
        assert verdict(make(events, hours, random), events, hours) == expected


def test_a_later_death_rules_out_an_earlier_one():
    events, hours, random = cohort(2000, 0)
    assert verdict(events | (random.random(2000) < 0.5), events, hours) == "gives away the event"


def test_a_copy_is_found_in_twenty_rows():
    events, hours = np.arange(20) % 2, np.random.default_rng(0).uniform(1, 99, 20)
    assert verdict(events, events, hours, is_category=True) == "gives away the event"
    assert verdict(hours / 24, events, hours) == "gives away the time"


@pytest.mark.parametrize("n", [6, 20, 60, 300, 3000])
def test_honest_columns_stay(n):
    for seed in range(10):
        random = np.random.default_rng([n, seed])
        marker, flag, level = random.normal(size=n), random.random(n) < 0.4, random.integers(0, 5, n)
        # Concordances of about 0.83, and a hazard ratio of 10.
        for values, risk in ((marker, 2 * marker), (flag, np.log(10) * flag), (level, level - 2.0)):
            events, hours, _ = cohort(n, seed, risk)
            assert not verdict(values, events, hours)
        assert not verdict(level, events, hours, is_category=True)
        assert not verdict(random.integers(0, n // 2, n), events, hours, is_category=True)
        assert not verdict(np.where(random.random(n) < 0.1 + 0.2 * level, marker, np.nan), events, hours)


N = 300
ROW = np.arange(N)
IS_HELD_OUT = ROW >= 120  # most rows, so that a judgement over all of them would follow these


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("screened")
    events, hours, random = cohort(N, 1)
    stays = pd.DataFrame(
        {
            "stay_id": ROW,
            "duration_hours": hours + 25,
            "event": events,
            "split": np.where(IS_HELD_OUT, "test", "train"),
            "sno": ROW + 1,
            "badge": [f"B-{n}x" for n in ROW],
            "marker": random.normal(size=N).round(2),
            "prothrombin_time": random.normal(13, 1, N).round(1),
            "stage": random.choice(["1", "2a", "2b", "3a"], N),
            "ward": random.choice(["East", "West"], N),
            "cause": np.where(events, random.choice(["Heart", "Lung"], N), None),
            "icu_days": (hours / 24).round(),
        }
    )
    wide = {"stay_id": ROW, "hours": 1, "heart_rate": random.integers(60, 99, N), "expired": events}
    pd.DataFrame(wide).to_csv(folder / "measurements.csv", index=False)

    def export(held_out=None, **settings):
        changed = {
            name: stays[name].astype(object).mask(IS_HELD_OUT, cells)
            for name, cells in (held_out or {}).items()
        }
        stays.assign(**changed).to_csv(folder / "stays.csv", index=False)
        # The horizon cuts off most events, which must not hide that `cause` is filled for them.
        settings |= {"max_horizon_hours": 60, "split_by": "files", "stray_words": "missing"}
        tensors = run("custom", folder, folder / "out", settings, home=folder / "home")
        return tensors.manifest, np.array(tensors.train.x)

    return export


def features_of(manifest):
    return {each["name"].partition("=")[0]: each["kind"] for each in manifest["features"]}


def test_held_out_rows_change_no_training_feature(export, capsys):
    manifest, x = export()
    assert features_of(manifest) == {
        "heart_rate": "dynamic",
        "marker": "static",
        "prothrombin_time": "static",
        "stage": "category",
        "ward": "category",
    }
    reasons = {each["feature"]: each["reason"] for each in manifest["dropped_features"]}
    assert reasons == {
        "expired": "gives away the event",
        "icu_days": "gives away the time",
        "sno": "a row number or an id",
        "badge": "ids or free text",
        "cause": "being empty gives away the event",
    }
    assert "gives away the time: icu_days" in capsys.readouterr().out

    texts = pd.Series([f"word {n}" for n in ROW])
    held_out = {"marker": texts, "ward": texts, "stage": pd.Series(ROW), "prothrombin_time": "1-2"}
    other, other_x = export(held_out | {"badge": "B", "cause": "Heart", "icu_days": 1, "sno": 5})
    assert other["features"] == manifest["features"]
    assert other["dropped_features"] == manifest["dropped_features"]
    np.testing.assert_array_equal(other_x, x)


def test_listed_columns_are_the_users_decision(export):
    manifest, _ = export(static_columns=["icu_days", "sno"], measurement_columns="expired")
    assert features_of(manifest) == {"expired": "dynamic", "icu_days": "static", "sno": "static"}
