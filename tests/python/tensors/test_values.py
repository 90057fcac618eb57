"""The numbers in an export: a case worked by hand, and seeded warehouses against pandas."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fake_warehouse import seeded_tables, write_warehouse
from survhouse import export
from survhouse.tensors import fitting, grouping, transform

SPLITS = {1: "train", 2: "train", 3: "train", 4: "train", 5: "val", 6: "test"}
HAND = {
    "settings": {"num_windows": 3, "window_size_hours": 8, "icd": True},
    "cohort": [
        (stay, stay, 24, split, age)
        for (stay, split), age in zip(SPLITS.items(), [44, 45, 80, None, 18, 65], strict=True)
    ],
    "labels": [
        (1, 24, 30.0, 1),
        (2, 24, 50.0, 1),
        (3, 24, 100.0, 1),
        (4, 24, 240.0, 0),
        (5, 24, 25.0, 1),
        (6, 24, 26.0, 1),
    ],
    # Training hr is 2, 2, 2, 2, 12: mean 4, SD 4, median 2.
    "windows": [
        *[(1, 24, 1, "hr", 12.0), (2, 24, 0, "hr", 2.0), (2, 24, 2, "hr", 2.0)],
        *[(3, 24, 0, "hr", 2.0), (3, 24, 1, "hr", 2.0), (5, 24, 0, "hr", 104.0)],
        *[(1, 24, 0, "flat", 0.1), (2, 24, 0, "flat", 0.1), (3, 24, 0, "flat", 0.1), (6, 24, 0, "flat", 1.1)],
        (6, 24, 0, "late", 7.0),
    ],
    "statics": [
        *[(1, 24, "kg", 60.0, None), (2, 24, "kg", 60.0, None), (3, 24, "kg", 90.0, None)],
        *[(1, 24, "unit", None, "A"), (2, 24, "unit", None, "A"), (3, 24, "unit", None, "B")],
        (5, 24, "unit", None, "unseen"),
    ],
    "diagnoses": [
        (1, 24, "9:c"),
        (2, 24, "9:c"),
        (1, 24, "10:b"),
        (2, 24, "10:a"),
        (5, 24, "10:b"),
        (6, 24, "10:z"),
    ],
}


@pytest.fixture(scope="module")
def hand(tmp_path_factory):
    home = write_warehouse(tmp_path_factory.mktemp("hand"), **HAND)
    return lambda **settings: export("eicu", tmp_path_factory.mktemp("out"), settings, home=home)


def names(tensors):
    return [feature["name"] for feature in tensors.manifest["features"]]


def test_defaults(hand):
    t = hand()
    assert names(t) == ["flat", "hr", "kg", "unit=A", "unit=B", "unit=other"]
    assert_array_equal(t.train.x[..., 1], [[0, 2, 0], [-0.5, 0, -0.5], [-0.5, -0.5, 0], [0, 0, 0]])
    assert_array_equal(t.train.mask[..., 1], [[0, 1, 0], [1, 0, 1], [1, 1, 0], [0, 0, 0]])
    assert_array_equal(t.val.x[0, :, 1], [25, 0, 0])
    assert_allclose(t.train.x[:, 2, 2], [-(0.5**0.5), -(0.5**0.5), 2**0.5, 0], rtol=1e-6)
    assert t.train.groups.keys() == {"age_band"}
    assert t.train.groups["age_band"].tolist() == ["18-44", "45-64", "80+", ""]
    assert t.train.origins.tolist() == [24] * 4
    assert t.manifest["dropped_features"] == [
        {
            "feature": "late",
            "kind": "dynamic",
            "reason": "never observed in training rows",
            "observed_share": 0,
        }
    ]


def test_a_feature_may_be_absent_from_some_parts_of_the_fit(hand, monkeypatch):
    monkeypatch.setattr(fitting, "WINDOWS_PER_FIT", 1)
    monkeypatch.setattr(transform, "WINDOWS_PER_PIECE", 1)
    t = hand(dynamic_method="median")
    assert_allclose(t.train.x[..., 1], [[-0.5, 2, -0.5], *[[-0.5] * 3] * 3])


def test_constant_feature_is_centred_but_not_blown_up(hand):
    t = hand()
    assert_allclose(t.train.x[..., 0], 0, atol=1e-12)
    assert t.test.x[0, 0, 0] == pytest.approx(1)


def test_rare_and_unseen_categories_are_other_and_a_missing_one_is_masked(hand):
    t = hand(rare_category_threshold=0.5)
    assert names(t)[3:] == ["unit=A", "unit=other"]
    assert_array_equal(t.train.x[:, 1, 3:], [[1, 0], [1, 0], [0, 1], [0, 0]])
    assert_array_equal(t.train.mask[:, 1, 3:], [[1, 1], [1, 1], [1, 1], [0, 0]])
    assert_array_equal(t.val.x[:, 0, 3:], [[0, 1]])


@pytest.mark.parametrize(
    ("settings", "first_stay", "missing_kg"),
    [
        ({"dynamic_method": "forward_fill"}, [0, 2, 2], 0),
        ({"dynamic_method": "median", "static_method": "median"}, [-0.5, 2, -0.5], -(0.5**0.5)),
        ({"scaling_method": "none"}, [0, 12, 0], 70),
        (
            {"scaling_method": "none", "dynamic_method": "forward_fill", "static_method": "median"},
            [4, 12, 12],
            60,
        ),
    ],
)
def test_imputation(hand, settings, first_stay, missing_kg):
    t = hand(**settings)
    assert_array_equal(t.train.x[0, :, 1], first_stay)
    assert_array_equal(t.train.mask[0, :, 1], [0, 1, 0])
    assert_allclose(t.train.x[3, :, 2], missing_kg, rtol=1e-6)


def test_missingness_threshold_keeps_a_feature_exactly_on_it(hand):
    assert "flat" in names(hand(missingness_threshold=0.25))
    assert "flat" not in names(hand(missingness_threshold=0.26))


def test_cuts(hand):
    assert hand(n_time_bins=5).cuts.tolist() == [0, 40, 50, 75, 240]
    assert hand(n_time_bins=4, discretisation_method="uniform").cuts.tolist() == [0, 80, 160, 240]


def test_repeated_cuts_are_merged(tmp_path):
    labels = [(stay, 24, 48.0, 1) for stay in SPLITS]
    t = export("eicu", tmp_path / "out", home=write_warehouse(tmp_path, **HAND | {"labels": labels}))
    assert t.cuts.tolist() == [0, 48, 240]
    assert np.load(t.path / "out_features_eicu.npy") == 3


def test_commonest_training_codes_with_ties_by_code(hand):
    t = hand(top_n_codes=2)
    assert t.manifest["icd_codes"] == ["9:c", "10:a"]
    assert_array_equal(t.train.icd, [[1, 0], [1, 1], [0, 0], [0, 0]])
    assert_array_equal(t.val.icd, [[0, 0]])


def test_names_that_collide_keep_their_own_columns(tmp_path):
    statics = [
        *[(1, 24, "hr", 5.0, None), (1, 24, "a=b", 1.0, None)],
        *[(1, 24, "a", None, "b"), (2, 24, "a", None, "other"), (3, 24, "a", None, "Other's")],
    ]
    t = export("eicu", tmp_path / "out", home=write_warehouse(tmp_path, **HAND | {"statics": statics}))
    assert names(t) == ["flat", "hr", "a=b", "hr (2)", "a=Other's", "a=b (2)", "a=other"]
    assert_array_equal(t.train.x[:3, 0, 4:], [[0, 1, 0], [0, 0, 1], [1, 0, 0]])


def test_rare_categories_are_counted_by_patient_not_by_row(tmp_path):
    cohort = [(1, 1, 24, "train"), (2, 1, 24, "train"), (3, 2, 24, "train"), (4, 3, 24, "train")]
    home = write_warehouse(tmp_path, **HAND | {"cohort": cohort})
    t = export("eicu", tmp_path / "out", {"rare_category_threshold": 0.4}, home=home)
    assert names(t) == ["flat", "hr", "kg"]
    assert t.manifest["dropped_features"][-1]["reason"].startswith("every category is rarer")


@pytest.mark.parametrize("timeseries", [True, False])
@pytest.mark.parametrize("static", [True, False])
@pytest.mark.parametrize("icd", [True, False])
def test_modality_switches(tmp_path, timeseries, static, icd):
    settings = HAND["settings"] | {"timeseries": timeseries, "static": static, "icd": icd}
    t = export("eicu", tmp_path / "out", home=write_warehouse(tmp_path, **HAND | {"settings": settings}))
    assert t.train.x.shape == t.train.mask.shape == (4, 3, 2 * timeseries + 4 * static)
    assert (t.train.icd is not None) == icd
    assert t.train.rad is None


@pytest.mark.parametrize("method", ["zero", "forward_fill", "median"])
def test_many_pieces_and_landmarks_agree_with_pandas(tmp_path, monkeypatch, method):
    monkeypatch.setattr(transform, "WINDOWS_PER_PIECE", 200)
    monkeypatch.setattr(grouping, "VALUES_PER_BATCH", 700)
    monkeypatch.setattr(fitting, "WINDOWS_PER_FIT", 250)
    tables = seeded_tables(150, seed=len(method), landmark_hours=[24, 48])
    t = export("eicu", tmp_path / "out", {"dynamic_method": method}, home=write_warehouse(tmp_path, **tables))

    key = ["stay_id", "landmark_hours"]
    cohort = pd.DataFrame(tables["cohort"]).merge(pd.DataFrame(tables["labels"])).sort_values(key)
    grid = cohort[[*key, "split"]].merge(pd.DataFrame({"window_index": range(6)}), how="cross")
    wide = pd.DataFrame(tables["windows"]).pivot(
        index=[*key, "window_index"], columns="feature", values="value"
    )
    raw = grid.join(wide, on=[*key, "window_index"]).set_index([*key, "window_index", "split"])
    train = raw.xs("train", level="split")
    z = (raw - train.mean()) / train.std(ddof=0)
    filled = {
        "zero": z.fillna(0),
        "forward_fill": z.groupby(key).ffill().fillna(0),
        "median": z.fillna(z.xs("train", level="split").median()),
    }[method]
    for split, expected in cohort.groupby("split"):
        assert_allclose(t[split].x[..., :4].reshape(-1, 4), filled.xs(split, level="split"), atol=1e-6)
        assert_array_equal(t[split].mask[..., :4].reshape(-1, 4), raw.xs(split, level="split").notna())
        assert_array_equal(t[split].x[:, 0, 5], expected.sex == "F")
        assert_array_equal(t[split].stay_ids, expected.stay_id.astype(str))
        assert_array_equal(t[split].landmarks, expected.landmark_hours)
        assert_array_equal(t[split].durations, expected.duration_hours)
        assert_array_equal(t[split].events, expected.event)
        assert_array_equal(t[split].groups["unit"], expected.unit)
