"""Cutting the real demos at an hour changes no row of `state` up to that hour, and a leak would show."""

from functools import cache

import pytest

import survhouse
from cut_records import cut_eicu, cut_mimiciv
from project_files import copy_project
from survhouse.warehouse.connection import connect

# A leak shows only just before a cut. These lie early, at the end of the first day, and while it is entered.
DEMOS = {
    "mimiciv": ("mimic-iv-demo-more", cut_mimiciv, (2, 7, 24, 26, 55)),
    "eicu": ("eicu-demo-more", cut_eicu, (3, 24)),
}
# The criterion adds the columns that no switch does.
SETTINGS = {
    "treatments": True,
    "scores": True,
    "outcome": "criterion",
    "criterion": (
        "lactate + sbp + off_ventilator + tracheostomy + chronic_dialysis + sepsis_by_antibiotics > 0"
    ),
}

# Most are what other tools do. They share one copy of the project, so each moves a column of its own.
LEAKS = {
    "vasopressor": (
        "stg_mimiciv__infusions.sql",
        "    known_seconds,\n",
        "    measured_seconds as known_seconds,\n",
    ),
    "ventilated": (
        "stg_mimiciv__airway.sql",
        "measured_seconds + 14 * 3600",
        "lead(measured_seconds, 1, 0) over (partition by stay_id order by measured_seconds)",
    ),
    "renal_replacement": (
        "stg_mimiciv__dialysis.sql",
        "    known_seconds,\n",
        "    measured_seconds as known_seconds,\n",
    ),
    "antibiotic": ("stg_mimiciv__antibiotics.sql", "'orders.entertime'", "'orders.starttime'"),
    "culture": ("stg_mimiciv__cultures.sql", "tests.chartdate + interval 1 day", "tests.chartdate"),
    "urine_output": (
        "stg_mimiciv__urine.sql",
        "    known_seconds\n",
        "    measured_seconds as known_seconds\n",
    ),
    "fluids": ("stg_mimiciv__fluids.sql", "rate * case", "amount * case"),
    "sofa_coagulation": (
        "clinical.sql",
        "last_second, known_hour,",
        "last_second, if(feature = 'platelets', hour + 1, known_hour) as known_hour,",
    ),
    "qsofa": (
        "int_latest_points.sql",
        "greatest(known_hour, 0)",
        "greatest(known_hour - 1, 0)",
    ),
    "kdigo_creatinine_stage": (
        "int_creatinine_rises.sql",
        "greatest(later.known_hour, earlier.known_hour)",
        "earlier.known_hour",
    ),
    "saps2": (
        "int_standing_scores.sql",
        "greatest(known_hour, hours)",
        "if(reads = 'first', 0, greatest(known_hour, 0))",
    ),
    "charlson": (
        "stg_mimiciv__diagnoses.sql",
        "greatest(admissions.admittime, admissions.dischtime)",
        "admissions.admittime",
    ),
}
OWN_ADMISSION = ("stg_mimiciv__diagnoses.sql", " and stays.hadm_id != admissions.hadm_id", "")


@pytest.fixture(scope="module")
def cut_demo(real_data, tmp_path_factory):
    @cache
    def cut_demo(dataset):
        (demo, cut, hours), raw = DEMOS[dataset], tmp_path_factory.mktemp(dataset) / "raw"
        return raw, cut(real_data / demo, raw, hours)

    return cut_demo


def states(dataset, raw, cuts, home):
    """The rows up to each cut: from the whole record, and from the cut one."""
    survhouse.build(dataset, raw, SETTINGS, home=home)
    with connect(dataset, home) as con:
        con.register("cuts", cuts)
        return [
            con.sql(
                "select cuts.copy, state.* exclude (stay_id) from cuts"
                f" join state on state.stay_id = cuts.{stay} and state.hour <= cuts.hour order by all"
            )
            .df()
            .set_index(["copy", "hour"])
            .astype(float)
            for stay in ("stay", "copy")
        ]


def moved_columns(whole, cut):
    """Each column that differs, and the first hour at which it does."""
    differs = (whole != cut) & (whole.notna() | cut.notna())
    return {
        name: differs.index[rows].get_level_values("hour").min()
        for name, rows in differs.items()
        if rows.any()
    }


@pytest.mark.parametrize("dataset", DEMOS)
def test_no_row_of_state_up_to_a_cut_changes(cut_demo, dataset):
    raw, cuts = cut_demo(dataset)
    whole, cut = states(dataset, raw, cuts, raw.with_name("home"))
    assert len(whole) == len(cut) == (cuts.hour + 1).sum()
    assert not moved_columns(whole, cut)
    assert set(whole.columns[whole.nunique() > 1]) >= LEAKS.keys() - {"culture"} | {"news2", "oasis", "sofa"}


def test_nothing_known_after_the_exit_moves_a_feature_of_readmission(cut_demo):
    raw, cuts = cut_demo("mimiciv")
    settings = SETTINGS | {"outcome": "icu_readmission", "criterion": None}
    survhouse.build("mimiciv", raw, settings, home=raw.with_name("home"))
    with connect("mimiciv", raw.with_name("home")) as con:
        con.register("cuts", cuts[cuts.hour.isna()])
        for table in ("labels", "windows", "statics", "diagnoses"):
            whole, cut = (
                con.sql(
                    f"select cuts.copy, {table}.* exclude (stay_id)"
                    f" from cuts join {table} on stay_id = cuts.{stay} order by all"
                ).fetchall()
                for stay in ("stay", "copy")
            )
            assert len(whole) > 100
            assert whole == cut


def test_a_leak_in_each_family_is_caught(cut_demo, tmp_path, monkeypatch):
    project = copy_project(tmp_path / "leaky", [*LEAKS.values(), OWN_ADMISSION])
    monkeypatch.setenv("SURVHOUSE_PROJECT", str(project))
    moved = moved_columns(*states("mimiciv", *cut_demo("mimiciv"), tmp_path / "home"))
    assert moved.keys() >= LEAKS.keys() | {"news2", "sofa", "sepsis3"}
    assert max(moved["saps2"], moved["oasis"]) < 24  # the other leaks could move them only from then on
    assert not moved.keys() & {"sbp", "lactate", "sofa_liver"}
