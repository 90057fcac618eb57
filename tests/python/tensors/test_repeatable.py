"""Bytes depend on the rows alone, and training bytes on the training rows alone."""

from types import SimpleNamespace

import numpy as np
import pytest

from fake_warehouse import seeded_tables, write_warehouse
from survhouse import export
from survhouse.tensors import fitting, grouping, transform

ROW_TABLES = ["cohort", "labels", "windows", "statics", "diagnoses"]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(transform, "WINDOWS_PER_PIECE", 300)
    monkeypatch.setattr(fitting, "WINDOWS_PER_FIT", 400)
    monkeypatch.setattr(grouping, "VALUES_PER_BATCH", 500)


def as_rows(tables):
    columns = {name: [np.asarray(c, object).tolist() for c in tables[name].values()] for name in ROW_TABLES}
    return tables | {name: list(zip(*columns[name], strict=True)) for name in ROW_TABLES}


def hashes(folder, tables, **settings):
    return export("eicu", folder / "out", settings, home=write_warehouse(folder, **tables)).manifest["files"]


def shuffling_changes(tmp_path, monkeypatch):
    tables = as_rows(seeded_tables(200, landmark_hours=[24, 48]))
    monkeypatch.setenv("SURVHOUSE_THREADS", "1")
    before = hashes(tmp_path / "a", tables)
    monkeypatch.setenv("SURVHOUSE_THREADS", "4")
    for name in ROW_TABLES:
        np.random.default_rng(0).shuffle(tables[name])
    after = hashes(tmp_path / "b ['é\"]", tables)
    return {name for name in before if before[name] != after[name]}


def test_row_order_threads_and_path_change_no_byte(tmp_path, monkeypatch):
    assert not shuffling_changes(tmp_path, monkeypatch)


def test_that_check_catches_sums_taken_in_arrival_order(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "np", SimpleNamespace(**vars(np) | {"sort": np.asarray}))
    assert "preprocessing.json" in shuffling_changes(tmp_path, monkeypatch)


def other_splits_change(tmp_path, **settings):
    """The training and fitted files that move when all other rows are replaced by strange ones."""
    tables = as_rows(seeded_tables(200))
    before = hashes(tmp_path / "a", tables, **settings)
    train = {row[0] for row in tables["cohort"] if row[3] == "train"}
    tables |= {name: [row for row in tables[name] if row[0] in train] for name in ROW_TABLES}
    for stay in [*range(300), 10**15]:
        split = ["val", "test"][stay % 2]
        tables["cohort"].append((stay, -stay - 1, 24, split, 5.0, "X" * 40, "r", "h" * 9, "2020", "u"))
        tables["labels"].append((stay, 24, 25.0, 1))
        tables["windows"] += [(stay, 24, 0, "vital_1", 1e6), (stay, 24, 0, "a_new_one", 1.0)]
        tables["statics"] += [(stay, 24, "age", 5.0, None), (stay, 24, "unit", None, "A new unit")]
        tables["diagnoses"] += [(stay, 24, "10:A00"), (stay, 24, "10:I57")]
    after = hashes(tmp_path / "b", tables, **settings)
    assert before.keys() == after.keys()
    assert before["x_val_eicu.npy"] != after["x_val_eicu.npy"]
    of_training = [name for name in before if not any(part in name for part in ("val", "test", "figures/"))]
    return {name for name in of_training if before[name] != after[name]}


@pytest.mark.parametrize("settings", [{}, {"dynamic_method": "median", "static_method": "median"}])
def test_other_splits_move_nothing_of_training(tmp_path, settings):
    assert not other_splits_change(tmp_path, **settings)


def test_that_check_catches_a_vocabulary_from_all_rows(tmp_path, monkeypatch):
    def all_codes(reader, _):
        return [
            code for (code,) in reader.con.sql("select distinct code from diagnoses order by 1").fetchall()
        ]

    monkeypatch.setattr(fitting, "_commonest_codes", all_codes)
    assert "x_train_icd.npy" in other_splits_change(tmp_path)
