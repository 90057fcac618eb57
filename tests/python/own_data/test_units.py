"""Stated units. The values are invented; their equivalents are those of clinical conversion tables."""

import pandas as pd
import pytest

import survhouse
from handmade import rows
from project_files import copy_project
from survhouse.errors import SurvhouseError
from survhouse.tensors.preprocessing import Preprocessing
from survhouse.warehouse.build import build

# Concepts, a value in their own unit, and that value in others.
SAME = [
    ("heart_rate resp_rate", 60, {"Hz": 1, "bpm": 60, "{beats}/min": 60, "insp/min": 60, "1/min": 60}),
    ("spo2 fio2 hematocrit rdw neutrophils_pct lymphocytes_pct", 40, {"fraction": 0.4, "Percent": 40}),
    ("hematocrit", 40, {"L/L": 0.4, "%PCV": 40, "vol%": 40}),
    ("urine_output fluids", 500, {"L": 0.5, "cc": 500}),
    ("vasopressin_rate", 0.04, {"units/h": 2.4}),
    ("rdw", 14, {"%CV": 14}),
    ("fio2", 50, {"%": 0.5, "UNK": 50}),
    ("sbp dbp map pco2 pao2", 90, {"kPa": 12, "mm Hg": 90, "mm[Hg]": 90, "Torr": 90}),
    (
        "temperature",
        37,
        {"°F": 98.6, "F": 98.6, "Fahrenheit": 98.6, "K": 310.15, "deg C": 98.6, "[degF]": 37},
    ),
    ("temperature", 37, {"°C": 37, "C": 37, "Cel": 37, "Celsius": 37}),
    ("gcs_eye gcs_verbal gcs_motor gcs_total", 4, {"{score}": 4}),
    ("o2_flow", 2, {"mL/min": 2000, "LPM": 2, "litres/min": 2}),
    ("weight", 70, {"g": 70_000, "lbs": 154.3, "pounds": 154.3, "kilograms": 70, "oz": 2469, "Kg": 70}),
    ("height", 177.8, {"m": 1.778, "mm": 1778, "Inches": 70}),
    ("sodium chloride", 110, {"mEq/L": 110, " MMOL / L ": 110}),
    ("potassium bicarbonate anion_gap base_excess", 5, {"mEq/L": 5}),
    ("bun", 28, {"mmol/L": 10, "mg/L": 280}),
    ("creatinine", 1, {"µmol/L": 88.4, "μmol/l": 88.4, "mcmol/L": 88.4, "mmol/L": 0.0884, "mg/L": 10}),
    ("glucose", 216, {"mmol/L": 11.99, "g/L": 2.16, "mg/L": 2160, "mg/dL": 216}),
    ("calcium", 10, {"mmol/L": 2.495, "mEq/L": 4.99, "mg/L": 100}),
    ("calcium_ionized", 1.25, {"mg/dL": 5.01, "mEq/L": 2.5}),
    ("magnesium", 2, {"mmol/L": 0.823, "mEq/L": 1.646, "mg/L": 20}),
    ("phosphate", 4, {"mmol/L": 1.292, "mg/L": 40}),
    ("albumin", 4, {"g/L": 40, "mg/dL": 4000, "umol/L": 602, "gm/dL": 4}),
    ("bilirubin_total", 2, {"umol/L": 34.2, "mg/L": 20}),
    ("alt ast alkaline_phosphatase", 60, {"ukat/L": 1, "nkat/L": 1000, "IU/L": 60, "Units/L": 60}),
    ("lactate", 2, {"mg/dL": 18.02, "mEq/L": 2}),
    ("crp", 10, {"mg/dL": 1, "mcg/mL": 10, "nmol/L": 95.24}),
    ("troponin_i troponin_t", 0.05, {"ng/L": 50, "pg/mL": 50, "µg/L": 0.05}),
    ("troponin_hs", 50, {"pg/mL": 50, "ng/mL": 0.05, "ug/L": 0.05}),
    ("wbc platelets", 9, {"K/uL": 9, "K/mcL": 9, "x10E9/L": 9, "10*3/uL": 9, "\u00d710³/mm³": 9, "G/L": 9}),
    ("wbc platelets", 9, {"cells/mm3": 9000, "10^6/L": 9000, "/nL": 9}),
    ("hemoglobin", 14.5, {"g/L": 145, "mmol/L": 9}),
    ("mcv", 90, {"µm³": 90}),
    ("inr", 2, {"INR": 2, "1": 2}),
    ("ptt", 30, {"sec": 30, "Seconds": 30}),
    ("ph", 7.4, {"units": 7.4, "pH Units": 7.4, "1": 7.4}),
]
CASES = [
    (concept, unit, value, expected)
    for concepts, expected, others in SAME
    for concept in concepts.split()
    for unit, value in others.items()
]
OTHERS = [
    ("glucose", "drops", 100),
    ("ddimer", "ng/mL", 500),
    ("ddimer", "NG/ML", 700),
    ("ddimer", None, 600),
]
SETTINGS = {"max_horizon_hours": 240, "train": 1}


def write(folder, values):
    """One stay for each (feature, unit, value)."""
    table = pd.DataFrame(values, columns=["feature", "unit", "value"]).rename_axis("stay_id").assign(hours=1)
    table.to_csv(folder / "measurements.csv")
    table[[]].assign(duration_hours=30 + table.index % 7, event=table.index % 2).to_csv(folder / "stays.csv")
    return folder


def values_in(home):
    return dict(rows("custom", home, "select stay_id::integer, value from hourly"))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


def test_a_stated_unit_is_converted_or_refused(home, tmp_path):
    build("custom", write(tmp_path, [case[:3] for case in CASES] + OTHERS), SETTINGS, home=home)
    found = values_in(home)
    for stay, case in enumerate(CASES):
        assert found.get(stay) == pytest.approx(case[3], rel=1e-3), case
    assert [found.get(len(CASES) + n) for n in range(len(OTHERS))] == [None, 500, 700, 600]
    assert rows("custom", home, "select feature, reason, n_values from dropped_values") == [
        ("glucose", "unknown_unit", 1)
    ]
    assert rows("custom", home, "select unit from features where feature = 'ddimer'") == [("ng/ml",)]
    untested = """
        select concept, unit from int_conversions where unit is not null
        except select feature, unit from units where treatment = 'converted'
    """
    assert rows("custom", home, untested) == []


def test_two_units_without_a_concept_are_never_pooled(home, tmp_path):
    raw = write(tmp_path, [("ddimer", "ng/mL", 500), ("ddimer", "ug/mL", 0.5), ("ddimer", "µg/ml", 0.7)])
    with pytest.raises(SurvhouseError, match=r"ddimer is stated in 2 units.*units_in_names"):
        build("custom", raw, SETTINGS, home=home)
    build("custom", raw, SETTINGS | {"units_in_names": True}, home=home)
    assert rows("custom", home, "select feature, value from hourly order by stay_id") == [
        ("ddimer [ng/ml]", 500),
        ("ddimer [ug/ml]", 0.5),
        ("ddimer [ug/ml]", 0.7),
    ]


def test_what_was_fitted_without_the_unit_in_its_name_still_finds_the_feature(home, tmp_path):
    raw = write(tmp_path, [("level", "mol/L", (1 + n % 5) * 1e-13) for n in range(10)])
    tensors = survhouse.run("custom", raw, tmp_path / "out", SETTINGS, home=home)
    levels = 1 + tensors.train.stay_ids.astype(int) % 5  # tiny values keep their differences
    assert tensors.train.x[:, 0, 0] == pytest.approx((levels - 3) / 2**0.5, abs=1e-6)

    build("custom", raw, SETTINGS | {"units_in_names": True}, home=home)
    applied = Preprocessing.load(tensors.path).apply("custom", home=home)
    assert not applied.absent
    assert (applied.rows.x == tensors.train.x).all()


def test_rows_appended_to_the_seed_count_even_if_we_have_them_too(tmp_path, monkeypatch):
    project = copy_project(tmp_path / "project")
    with (project / "seeds/unit_conversions.csv").open("a") as seed:
        seed.write("glucose,mmol/l,,,0,0.0555\nglucose,drops,,,0,2\nglucose,,1,9,0,0.05\n")
    monkeypatch.chdir(project)
    raw = write(tmp_path, [("glucose", "mmol/L", 5.55), ("glucose", "Drops", 300), ("glucose", None, 4)])
    build("custom", raw, SETTINGS, home=tmp_path / "home")
    assert values_in(tmp_path / "home") == pytest.approx({0: 100, 1: 150, 2: 80})
