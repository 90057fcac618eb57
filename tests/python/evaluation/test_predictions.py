import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from survhouse import SurvhouseError
from survhouse.predictions import Predictions, interpolate

CIF = np.array([[[0.1, 0.2], [0.3, 0.5]], [[0.0, 0.4], [0.2, 0.2]]])
GOOD = {"stay_ids": ["90210", "90211"], "times": [48, 240], "cif": CIF}


def test_saving_is_repeatable_and_loses_nothing(tmp_path, monkeypatch):
    predictions = Predictions(**GOOD, landmarks=[24, 24], censoring="marginal")
    first = predictions.save(tmp_path / "a.npz").read_bytes()
    monkeypatch.setattr(time, "time", lambda: 2e9)
    loaded = Predictions.load(tmp_path / "a.npz")
    assert loaded.save(tmp_path / "b.npz").read_bytes() == first
    assert_array_equal(loaded.cif, CIF)
    assert loaded.censoring == "marginal"


@pytest.mark.parametrize("ids", [[90210, 90211], [90210.0, 90211.0], [b"90210", b"90211"]])
def test_ids_match_however_they_were_saved(tmp_path, ids):
    np.savez_compressed(tmp_path / "p.npz", **GOOD | {"stay_ids": ids})
    rows = Predictions.load(tmp_path / "p.npz").rows_for(np.array(["90211", "7", "90210"]), np.full(3, 24))
    assert rows.tolist() == [1, -1, 0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cif": CIF * [1, np.nan]}, "NaN in 2 of 2 rows"),
        ({"cif": CIF * 100}, r"outside \[0, 1\]"),
        ({"cif": CIF - 0.05}, r"outside \[0, 1\] in 1 of 2 rows"),
        ({"cif": 1 - CIF}, "falling curves"),
        ({"cif": CIF * 1.5}, "sum past 1 in 1 of 2 rows"),
        ({"cif": CIF[:1]}, "shape"),
        ({"times": [240, 48]}, "rising order"),
        ({"times": ["a", "b"]}, "must hold numbers"),
        ({"stay_ids": ["90210", "90210"]}, "duplicate"),
        ({"stay_ids": np.array([30000001, 30000003], np.float32)}, "lost digits"),
        ({"stay_ids": np.array(["90210", "90211"], object)}, "pickle"),
        ({"landmarks": [24]}, "landmarks has shape"),
        ({"format_version": 2}, "newer survhouse"),
    ],
)
def test_faults_are_named_with_the_file_and_without_ids(tmp_path, change, message):
    np.savez(tmp_path / "p.npz", **GOOD | change)
    with pytest.raises(SurvhouseError, match=rf"p\.npz: .*{message}") as error:
        Predictions.load(tmp_path / "p.npz")
    assert "90210" not in str(error.value)


def test_files_that_are_not_predictions(tmp_path):
    whole = Predictions(**GOOD).save(tmp_path / "whole.npz").read_bytes()
    (tmp_path / "cut.npz").write_bytes(whole[:200])
    np.save(tmp_path / "one.npy", CIF)
    np.savez(tmp_path / "other.npz", times=[1], survival=CIF)
    expected = {
        "cut.npz": "not a complete",
        "one.npy": "not a complete",
        "other.npz": "stay_ids or cif",
        "absent": "no such",
    }
    for name, message in expected.items():
        with pytest.raises(SurvhouseError, match=message):
            Predictions.load(tmp_path / name)


def test_rounding_in_float32_is_no_fault():
    cif = np.array([[[0.5, 0.5 - 1e-7], [0.4, 0.5 + 3e-7]]], np.float32)
    assert Predictions(["1"], [1, 2], cif).cif.shape == (1, 2, 2)


def test_curves_are_linear_from_zero_at_the_origin():
    found = interpolate([10, 24, 48, 96], np.array([0.1, 0.1, 0.2, 0.6]), [12, 24, 36, 48, 60, 96], origin=24)
    assert_allclose(found, [0, 0, 0.1, 0.2, 0.3, 0.6])
