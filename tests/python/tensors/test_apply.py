"""Saved preprocessing, applied to another warehouse."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fake_warehouse import seeded_export, write_warehouse
from survhouse import SurvhouseError
from survhouse.tensors.preprocessing import Preprocessing

ELSEWHERE = {
    "cohort": [(7, 7, 24, "test")],
    "labels": [(7, 24, 240.0, 0)],
    "windows": [(7, 24, 2, "vital_1", 100.0), (7, 24, 2, "unknown", 1.0)],
    "statics": [(7, 24, "unit", None, "Burns")],
}


@pytest.fixture(scope="module")
def tensors(tmp_path_factory):
    return seeded_export(
        tmp_path_factory.mktemp("export"), export_settings={"dynamic_method": "forward_fill"}
    )


@pytest.mark.parametrize("split", ["val", None])
def test_its_own_warehouse_gives_the_export(tensors, split):
    applied = Preprocessing.load(tensors.path).apply("eicu", split, home=tensors.path.with_name("warehouse"))
    parts = [tensors[name] for name in ([split] if split else ["train", "val", "test"])]
    assert applied.absent == []
    for field in ("x", "mask", "icd", "durations", "events", "stay_ids", "landmarks", "origins"):
        assert_array_equal(getattr(applied.rows, field), np.concatenate([getattr(p, field) for p in parts]))


def test_features_match_by_name_and_absent_ones_are_masked(tensors, tmp_path):
    fitted = Preprocessing.load(tensors.path)
    applied = fitted.apply("mimiciv", home=write_warehouse(tmp_path, "mimiciv", **ELSEWHERE))
    assert applied.absent == ["vital_0", "vital_2", "vital_3", "age", "sex", "diagnoses"]
    z = (100 - fitted.columns[1].mean) / fitted.columns[1].scale
    assert applied.rows.x[0, :, 1] == pytest.approx([0, 0, z, z, z, z])
    assert_array_equal(applied.rows.mask[0, 2, :8], [0, 1, 0, 0, 0, 0, 0, 0])


@pytest.mark.parametrize(
    ("second_unit", "unmatched", "x"),
    [("CCU", [], [[0, 0, 0, 1], [1, 0, 0, 0]]), ("Neuro", ["unit"], [[0, 0, 0, 0], [0, 0, 0, 0]])],
)
def test_a_feature_is_masked_only_if_none_of_its_categories_match(
    tensors, tmp_path, second_unit, unmatched, x
):
    second = {
        "cohort": (8, 8, 24, "test"),
        "labels": (8, 24, 240.0, 0),
        "statics": (8, 24, "unit", None, second_unit),
    }
    tables = ELSEWHERE | {name: [*ELSEWHERE[name], row] for name, row in second.items()}
    applied = Preprocessing.load(tensors.path).apply("eicu", home=write_warehouse(tmp_path, **tables))
    assert applied.unmatched == unmatched
    assert_array_equal(applied.rows.x[:, 0, 8:], x)
    assert_array_equal(applied.rows.mask[..., 8:], not unmatched)


def test_an_empty_split_gives_no_rows(tensors, tmp_path):
    applied = Preprocessing.load(tensors.path).apply(
        "eicu", "val", home=write_warehouse(tmp_path, **ELSEWHERE)
    )
    assert applied.rows.x.shape == (0, 6, 12)


def test_a_warehouse_with_faults_is_refused(tensors, tmp_path):
    home = write_warehouse(tmp_path, faults=[("It is wet.",)], **ELSEWHERE)
    with pytest.raises(SurvhouseError, match="It is wet"):
        Preprocessing.load(tensors.path).apply("eicu", home=home)


@pytest.mark.parametrize("settings", [{"outcome": "unit_exit"}, {"num_windows": 3}, {"window_size_hours": 2}])
def test_another_task_is_refused(tensors, tmp_path, settings):
    with pytest.raises(SurvhouseError, match=f"fitted with {next(iter(settings))}"):
        Preprocessing.load(tensors.path).apply(
            "eicu", home=write_warehouse(tmp_path, settings=settings, **ELSEWHERE)
        )


def test_another_unit_is_refused(tensors, tmp_path):
    saved = json.loads((tensors.path / "preprocessing.json").read_text())
    saved["columns"][1]["unit"] = "C"
    (tmp_path / "saved.json").write_text(json.dumps(saved))
    home = write_warehouse(tmp_path, features=[("vital_1", "dynamic", "F")], **ELSEWHERE)
    with pytest.raises(SurvhouseError, match="vital_1 was fitted in C"):
        Preprocessing.load(tmp_path / "saved.json").apply("eicu", home=home)


def test_a_code_saved_with_its_dot_finds_the_code_without(tensors, tmp_path):
    fitted = replace(Preprocessing.load(tensors.path), icd_codes=["10:I10", "10:I50.9"])
    home = write_warehouse(tmp_path, settings={"icd": True}, **ELSEWHERE, diagnoses=[(7, 24, "10:I509")])
    assert fitted.apply("eicu", home=home).rows.icd.tolist() == [[0, 1]]
