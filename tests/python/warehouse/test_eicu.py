"""eICU's traps, on files written by hand. Offsets are minutes."""

import hashlib

import pytest

import survhouse
from handmade import rows, write_raw
from survhouse.warehouse.check import check


def stay(n, unit=("Alive", 3000), hospital=("Alive", 6000), **rest):
    return {
        "patientunitstayid": n,
        "patienthealthsystemstayid": n,
        "uniquepid": f"002-{n}",
        "age": "60",
        "hospitalid": 1,
        "hospitaldischargeyear": 2015,
        "hospitaladmitoffset": -10,
        **dict(zip(["unitdischargestatus", "unitdischargeoffset"], unit, strict=True)),
        **dict(zip(["hospitaldischargestatus", "hospitaldischargeoffset"], hospital, strict=True)),
        **rest,
    }


def lab(name, drawn, entered, result, text=None, unit=None, own_unit=None):
    values = [1, name, drawn, entered, result, text, unit, own_unit]
    names = "patientunitstayid labname labresultoffset labresultrevisedoffset labresult labresulttext"
    return dict(zip([*names.split(), "labmeasurenamesystem", "labmeasurenameinterface"], values, strict=True))


def nursed(label, name, charted, entered, value):
    names = ["offset", "entryoffset", "celltypevallabel", "celltypevalname", "value"]
    cells = zip(names, [charted, entered, label, name, value], strict=True)
    return {"patientunitstayid": 2} | {f"nursingchart{name}": cell for name, cell in cells}


def examined(finding, offset, value):
    path = f"notes/Progress Notes/Physical Exam/Physical Exam/Neurologic/{finding}/{value}"
    return {
        "patientunitstayid": 2,
        "physicalexamoffset": offset,
        "physicalexampath": path,
        "physicalexamtext": value,
    }


def respiratory(label, charted, entered, value):
    cells = zip(
        ["offset", "entryoffset", "valuelabel", "value"], [charted, entered, label, value], strict=True
    )
    return {"patientunitstayid": 2} | {f"respchart{name}": cell for name, cell in cells}


RAW = {
    "patient": [
        stay(1, admissionheight=180, admissionweight=0, unittype="MICU"),
        stay(2, ("Expired", 3000), ("Expired", 3060), hospitalid=2, unittype="MICU"),
        stay(3, ("Alive", 3000), ("Expired", 9000), hospitalid=3),
        stay(4, ("Expired", 3000), ("Alive", 3600)),
        stay(5, ("Alive", 3000), (None, 4200)),
        stay(6, ("Expired", 3000), (None, 3000)),
        stay(7, ("Alive", 3000), ("Alive", 1440)),  # left the hospital at the landmark
        stay(8, ("Alive", 1440)),
        stay(9, ("Alive", 1439)),
        stay(10, age="> 89"),
        stay(11, age=None),
        stay(12, ("Alive", 20000), ("Expired", 14400)),  # dies at the horizon
        stay(13, ("Alive", 20000), ("Expired", 14401)),
        # One person: the largest admission offset is the first stay, and it is short.
        stay(20, uniquepid="twice", patienthealthsystemstayid=20, hospitaladmitoffset=-900, hospitalid=2),
        stay(21, ("Alive", 60), uniquepid="twice", patienthealthsystemstayid=20, hospitaladmitoffset=-5),
    ],
    "lab": [
        *(lab("sodium", 60, entered, result) for entered, result in [(70, 130), (500, 140), (1440, 150)]),
        lab("potassium", 120, 100, 4),  # entered before it was drawn
        lab("troponin - I", 0, 30, None, "<0.02"),
        lab("CRP", 0, 30, 2.5, unit="mg/dL"),
        lab("ionized calcium", 0, 30, 4.008, unit="mg/dL"),
        lab("ionized calcium", 60, 90, 1.2, unit="mg/dL"),  # as some hospitals send it: already mmol/L
        lab("MCH", 0, 30, 29),
        lab("CRP", 60, 90, 900, "90.0", "mg/dL", "mg/L"),  # converted the wrong way
        lab("CRP", 120, 150, 12, "12", "mg/dL", "MG/L"),  # not converted
        lab("magnesium", 0, 30, 2, "2.00", "mg/dL", "meq/L"),
        lab("FiO2", 0, 30, 6000, "60.0", "%", "%"),
        lab("WBC x 1000", 0, 30, 8, "8000", "K/mcL", "cells in a cubic mm"),
        lab("Base Deficit", 0, 30, 9.5, "9.5", "mEq/L", "mmol/L"),
    ],
    "nurseCharting": [
        *(
            nursed("Glasgow coma score", part, 10, 20, n)
            for part, n in [("Eyes", 3), ("Verbal", 4), ("Motor", 5)]
        ),
        nursed("Score (Glasgow Coma Scale)", "Value", 70, 1439, 9),
        nursed("Glasgow coma score", "GCS Total", 130, 1440, 3),  # entered at the landmark
        nursed("Glasgow coma score", "GCS Total", 190, 190, "Unable to score due to medication"),
        nursed("Temperature", "Temperature (C)", 10, 10, 38.5),
        nursed("Temperature", "Temperature Location", 10, 10, 30),
        nursed("O2 L/%", "O2 L/%", 10, 10, 2),
        nursed("O2 L/%", "O2 L/%", 70, 70, 40),
    ],
    "physicalExam": [
        *(examined(f"GCS/{part} Score", 300, n) for part, n in [("Eyes", 4), ("Verbal", 5), ("Motor", 6)]),
        examined("GCS", 360, 14),
        examined("GCS/Score", 360, "scored"),
    ],
    "respiratoryCharting": [
        respiratory("FiO2", 10, 10, "50%"),
        respiratory("FIO2 (%)", 70, 70, 0.4),
        respiratory("FiO2", 130, 1500, 100),
        respiratory("LPM O2", 130, 130, 40),
    ],
    "vitalPeriodic": [
        {"patientunitstayid": 1, "observationoffset": 0, "heartrate": 80, "temperature": 98.6, "cvp": 7},
        {"patientunitstayid": 1, "observationoffset": 59, "heartrate": 85.6, "systemicsystolic": 100},
        {"patientunitstayid": 1, "observationoffset": 60, "heartrate": 0},
        {"patientunitstayid": 2, "observationoffset": 60, "heartrate": 70},
        {"patientunitstayid": 3, "observationoffset": 1440, "heartrate": 150},
    ],
    "vitalAperiodic": [{"patientunitstayid": 1, "observationoffset": 30, "noninvasivesystolic": 120}],
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("eicu")
    raw = write_raw(folder / "raw", "eicu", RAW)

    def build(**settings):
        survhouse.build("eicu", raw, settings, home=folder / "warehouse")
        return lambda query: rows("eicu", folder / "warehouse", query)

    return build


def labels(query):
    return {stay_id: (hours, event) for stay_id, _, hours, event in query("from labels")}


class TestDeath:
    @pytest.fixture(scope="class")
    @classmethod
    def query(cls, built):
        return built(first_stay_only=True, unmapped_features=True, seed=7)

    def test_labels(self, query):
        deaths = {2: (50, 1), 3: (150, 1), 6: (50, 1), 12: (240, 1)}
        censored = {4: (60, 0), 5: (70, 0), **dict.fromkeys([1, 8, 10, 13], (240, 0))}
        assert labels(query) == deaths | censored

    def test_a_first_stay_is_chosen_before_other_filters(self, query):
        assert dict(query("select stay_id, reason from exclusions")) == {
            7: "outcome_by_landmark",
            9: "left_before_landmark",
            11: "missing_age",
            20: "not_first_stay",
            21: "left_before_landmark",
        }

    def test_values(self, query):
        values = query("select (feature, hour), round(value, 6) from hourly where stay_id = 1")
        assert dict(values) == {
            ("sodium", 1): 140,
            ("potassium", 2): 4,
            ("troponin_i", 0): 0.02,
            ("crp", 0): 25,
            ("crp", 1): 90,
            ("crp", 2): 12,
            ("magnesium", 0): pytest.approx(2.43, abs=0.005),  # 1 mmol/L, at 24.3 g/mol
            ("fio2", 0): 60,
            ("wbc", 0): 8,
            ("base_excess", 0): -9.5,
            ("calcium_ionized", 0): 1,
            ("calcium_ionized", 1): 1.2,
            ("heart_rate", 0): 82.8,
            ("temperature", 0): 37,
            ("sbp", 0): 110,
            ("lab.MCH", 0): 29,
            ("vitalPeriodic.cvp", 0): 7,
        }
        assert ("sodium", "revised", 1) in query("select feature, reason, n_values from dropped_values")

    def test_charting_counts_from_its_entry(self, query):
        values = query("select (feature, hour), round(value, 6) from hourly where stay_id = 2")
        assert dict(values) == {
            ("heart_rate", 1): 70,
            **{("gcs_eye", 0): 3, ("gcs_verbal", 0): 4, ("gcs_motor", 0): 5, ("gcs_total", 0): 12},
            **{("gcs_eye", 5): 4, ("gcs_verbal", 5): 5, ("gcs_motor", 5): 6, ("gcs_total", 5): 15},
            **{("gcs_total", 1): 9, ("gcs_total", 6): 14, ("temperature", 0): 38.5},
            **{("fio2", 0): 50, ("fio2", 1): 40, ("o2_flow", 0): 2, ("o2_flow", 2): 40},
        }
        assert set(query("select feature, reason, n_values from dropped_values")) >= {
            ("gcs_total", "not_a_number", 1),
            ("gcs_total", "known_after_landmark", 1),
            ("o2_flow", "flow_or_percent", 1),
        }

    def test_statics(self, query):
        statics = query("select feature, coalesce(category, value::int::text) from statics where stay_id = 1")
        assert dict(statics) == {"age": "60", "height": "180", "unit": "MICU"}
        assert query("select age from cohort where stay_id = 10") == [(90,)]

    def test_the_split_is_the_documented_hash(self, query):
        splits = query("select patient_id, split from cohort")
        for patient_id, split in splits:
            draw = int(hashlib.md5(f"7:{patient_id}".encode()).hexdigest()[:8], 16) / 2**32
            assert split == ("train" if draw < 0.7 else "val" if draw < 0.85 else "test")
        assert len({split for _, split in splits}) > 1


def test_the_preset_reads_no_charting(built):
    query = built(preset="survbench")
    assert query("select feature from hourly where stay_id = 2") == [("heart_rate",)]


def test_what_an_absent_file_leaves_empty_is_said(tmp_path):
    raw = write_raw(tmp_path, "eicu", RAW)
    (raw / "nurseCharting.csv.gz").unlink()
    (raw / "physicalExam.csv.gz").unlink()
    empty = "is absent. Left empty: gcs_eye, gcs_motor, gcs_total, gcs_verbal."
    assert check("eicu", raw)[-2:] == [
        f"The optional file nurseCharting {empty} From other files alone: o2_flow, temperature.",
        f"The optional file physicalExam {empty}",
    ]
    for settings in ({"preset": "survbench"}, {"timeseries": False}):
        assert not any("optional" in line or "Charting" in line for line in check("eicu", raw, settings))


def test_unit_exit_with_held_out_hospitals(built):
    query = built(outcome="unit_exit", split_by="hospital", test_groups=[2], val_groups=[3])
    assert {1: (50, 2), 2: (50, 1), 3: (50, 2), 4: (50, 0), 5: (50, 2), 12: (240, 1)}.items() <= labels(
        query
    ).items()
    assert query("select stay_id, split from cohort where split != 'train' order by 1") == [
        (2, "test"),
        (3, "val"),
    ]
    assert query("select reason from exclusions where stay_id = 20") == [("patient_in_another_split",)]


def test_a_filter_sees_only_what_is_known(built):
    query = built(
        cohort_filter="(max_heart_rate > 75 or height > 200) and unit is distinct from '{{ from }}'"
    )
    assert query("select stay_id from cohort") == [(1,)]  # stay 3's 150 comes at the landmark
    with pytest.raises(survhouse.SurvhouseError, match=r"(?s)cohort_filter.*end_seconds"):
        built(cohort_filter="end_seconds > 100000")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"min_age": 61, "max_age": 70}, r"^The cohort is empty.*above_max_age 1, below_min_age 13.*Relax"),
        ({"cohort_filter": "max_intubated > 0"}, "names max_intubated, but these files hold no usable value"),
        ({"cohort_filter": "max_hart_rate > 0"}, "Did you mean max_heart_rate"),
        ({"outcome": "disposition"}, r'^Setting outcome names "disposition".*death, death_or_discharge'),
    ],
)
def test_settings_that_the_data_cannot_meet(built, settings, message):
    with pytest.raises(survhouse.SurvhouseError, match=message):
        built(**settings)
