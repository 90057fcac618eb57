"""Bad settings and bad warehouses get a message, and odd but valid ones get tensors."""

import numpy as np
import pytest

from fake_warehouse import write_warehouse
from survhouse import SurvhouseError, export
from survhouse.settings.export import ExportSettings
from survhouse.tensors.transform import Transform

TINY = {
    "cohort": [(1, 1, 24, "train"), (2, 2, 24, "train")],
    "labels": [(1, 24, 30.0, 1), (2, 24, 240.0, 0)],
    "windows": [(1, 24, 0, "hr", 60.0), (2, 24, 0, "hr", 80.0)],
}


def run(tmp_path, settings=None, **tables):
    return export("eicu", tmp_path / "out", settings, home=write_warehouse(tmp_path, **TINY | tables))


def test_settings_may_be_text():
    parsed = ExportSettings.parse(
        {"n_time_bins": " 20", "missingness_threshold": ".5", "scaling_method": "None"}
    )
    assert parsed == ExportSettings(n_time_bins=20, missingness_threshold=0.5, scaling_method="none")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("n_time_bins", value) for value in (1, 2.5, "ten", True, None, "inf")],
        *[("missingness_threshold", value) for value in (-0.1, 5, "nan", "1%")],
        ("dynamic_method", "mean"),
        ("radiology_model", ""),
    ],
)
def test_impossible_setting(name, value):
    with pytest.raises(SurvhouseError, match=f"{name} (is .*, but must be|needs a value)"):
        ExportSettings.parse({name: value})


@pytest.mark.parametrize(
    ("name", "message"),
    [("seed", "seed is a setting of the warehouse"), ("time_bins", "Did you mean n_time_bins")],
)
def test_setting_that_is_not_the_exports(tmp_path, name, message):
    with pytest.raises(SurvhouseError, match=message):
        run(tmp_path, {name: 3})
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (
            {"faults": [("It is wet.",), ("It is cold.",)]},
            "nothing was written:\n- It is cold.\n- It is wet.",
        ),
        ({"cohort": [(1, 1, 24, "test")]}, "No patient fell in the training split"),
        ({"cohort": [(1, 1, 24, "test"), (2, 2, 24, "train")]}, "training split has no events"),
        ({"windows": [(1, 24, 6, "hr", 1.0)]}, "window outside 0 to 5"),
        ({"windows": [(1, 24, 0, "hr", 1.0)] * 2}, "two values for one feature"),
        ({"windows": [(1, 24, 0, "hr", np.nan)]}, "hr that is not a finite number"),
        ({"windows": [(1, 24, 0, "hr", np.inf)]}, "hr that is not a finite number"),
        ({"windows": [(1, 24, 0, "hr", 1e300), (1, 24, 1, "hr", 0.0)]}, "hr has values too large"),
    ],
)
def test_bad_warehouse(tmp_path, tables, message):
    with pytest.raises(SurvhouseError, match=message):
        run(tmp_path, **tables)
    assert not list(tmp_path.glob("out/**/*.npy"))


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("x", lambda x: x[:, 1:], "not float32"),
        ("mask", lambda mask: mask / 2, "other than 0 and 1"),
        ("x", lambda x: x * np.nan, "hr has a value too large"),
        ("x", lambda x: x + 0.01, "scaled hr has mean 0.01"),
        ("x", lambda x: x * 2, "SD 2"),
    ],
)
def test_wrong_arrays_are_never_written(tmp_path, monkeypatch, name, spoil, message):
    pieces = Transform.pieces

    def spoilt(self, split):
        return (arrays | {name: spoil(arrays[name])} for arrays in pieces(self, split))

    monkeypatch.setattr(Transform, "pieces", spoilt)
    with pytest.raises(SurvhouseError, match=message):
        run(tmp_path)
    assert not list(tmp_path.glob("out/**/*.npy"))


def test_large_offset_loses_no_precision(tmp_path):
    t = run(tmp_path, windows=[(1, 24, 0, "epoch", 1.7e9), (2, 24, 0, "epoch", 1.7e9 + 2)])
    assert t.train.x[:, 0, 0].tolist() == [-1, 1]


def test_empty_val_and_test(tmp_path, capsys):
    t = run(tmp_path)
    assert t.val.x.shape == t.test.mask.shape == (0, 6, 1)
    assert t.test.stay_ids.dtype.kind == "U"
    assert "The val split is empty" in capsys.readouterr().out


def test_text_ids_stay_text(tmp_path):
    cohort, labels = [("007", "é", 24, "train")], [("007", 24, 30.0, 1)]
    t = run(
        tmp_path, id_type="varchar", cohort=cohort, labels=labels, windows=[("007", 24, 0, "o'clock", 1.0)]
    )
    assert (t.train.stay_ids.tolist(), t.train.patient_ids.tolist()) == (["007"], ["é"])


def test_caveats_when_rows_need_not_be_at_risk(tmp_path, capsys):
    settings = {"require_at_risk": False, "min_stay_hours": 48}
    labels = [(1, 24, 3.0, 1), (2, 24, 240.0, 0)]
    t = export(
        "eicu",
        tmp_path / "out",
        home=write_warehouse(tmp_path, **TINY | {"labels": labels}, settings=settings),
    )
    early, selected = t.manifest["caveats"]
    assert "50.0% of rows" in early
    assert "selected on the future" in selected
    assert capsys.readouterr().out.count("Caveat:") == 2
    assert t.train.origins.tolist() == [0, 0]


def test_manifest_holds_what_a_report_needs(tmp_path):
    t = run(
        tmp_path,
        dropped_values=[(24, "hr", "out of range", 3)],
        anomalies=[("odd", 2)],
        attrition=[(24, 0, "all_stays", 0, 2)],
    )
    assert t.manifest["dropped_values"] == [
        {"landmark_hours": 24, "feature": "hr", "reason": "out of range", "n_values": 3}
    ]
    assert t.manifest["anomalies"] == [{"anomaly": "odd", "stays": 2}]
    assert t.manifest["attrition"][0]["remaining"] == 2
    assert t.manifest["settings"].items() >= {"seed": 42, "n_time_bins": 10}.items()
    assert t.manifest["splits"]["train"]["events"] == [1, 1]
    assert t.manifest["splits"]["train"]["missing_dynamic"] == pytest.approx(5 / 6)
    assert (t.causes, t.horizon, t.manifest["caveats"]) == ({1: "death"}, 240, [])
