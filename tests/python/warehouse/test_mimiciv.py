"""MIMIC-IV's traps, on files written by hand. Every ICU stay starts at hour 0 of `at`."""

import pytest

import survhouse
from handmade import clock, rows, write_raw

at = clock("2150-01-01 10:00:00")
HEART_RATE, FAHRENHEIT, CELSIUS, FIO2, WEIGHT = 220045, 223761, 223762, 223835, 226512
EYE, VERBAL, MOTOR = 220739, 223900, 223901
SODIUM, TROPONIN, PO2, SPECIMEN, URINE_GLUCOSE = 50983, 51003, 50821, 52033, 51478
RAW = {name: [] for name in ["patients", "admissions", "icustays", "chartevents", "labevents", "radiology"]}


def admission(person, hadm_id, admitted, discharged, died=None, flag=0):
    times = {"admittime": at(admitted), "dischtime": at(discharged), "deathtime": at(died)}
    RAW["admissions"].append(
        {"subject_id": person, "hadm_id": hadm_id, "hospital_expire_flag": flag, **times}
    )


def stay(n, out=100, discharged=200, age=50, anchor=2150, dod=None, group="2011 - 2013", **ending):
    patient = {"anchor_age": age, "anchor_year": anchor, "anchor_year_group": group, "dod": dod}
    RAW["patients"].append({"subject_id": n, "gender": "F", **patient})
    admission(n, n, -5, discharged, **ending)
    RAW["icustays"].append({"subject_id": n, "hadm_id": n, "stay_id": n, "intime": at(0), "outtime": at(out)})


def chart(item, hours, number, stored=None, text=None, stay_id=1):
    times = {"charttime": at(hours), "storetime": at(stored)}
    RAW["chartevents"].append(
        {"stay_id": stay_id, "itemid": item, "valuenum": number, "value": text, **times}
    )


def lab(item, hours, number, stored=None, **rest):
    times = {"charttime": at(hours), "storetime": at(stored)}
    RAW["labevents"].append({"subject_id": 1, "itemid": item, "valuenum": number, **times, **rest})


stay(1)
stay(2, out=50, discharged=60, died=48, flag=1)
stay(3, out=50, discharged=60, flag=1)  # flagged, with no time of death
stay(4, out=70, discharged=60, died=65, flag=1)  # dies after discharge
stay(5, out=30, discharged=30, died=24, flag=1)  # dies at the landmark
stay(6, out=None)
stay(7, age=17, anchor=2149, group="2017 - 2019")  # 18 by admission
stay(8, age=17)
stay(9, age=91, group="2017 - 2019")
stay(10, flag=None, discharged=120)
stay(11, dod="2150-01-21")  # at home: noon of that day is hour 482
stay(12, discharged=196, dod="2150-01-09")  # goes home at 14:00, and dies that day
stay(13, dod="2149-12-01")  # a death before the admission
stay(14, dod="2150-01-21")
admission(14, 1400, 400, 475, died=475, flag=1)

stay(15, died=90, flag=1)  # an organ donor, who died in the admission before
admission(15, 1500, -100, -6, died=-6, flag=1)

admission(1, 100, -500, 0)  # discharged just as the ICU stay starts
admission(1, 101, -400, 1)
admission(1, 102, 900, -300)  # discharged before it was admitted
RAW["diagnoses_icd"] = [
    {"hadm_id": hadm_id, "icd_code": code, "icd_version": version}
    for hadm_id, code, version in [
        *[(100, "0389", 9), (100, "0389", 9), (100, "E8889", 9), (100, "E8889", 10)],
        *[(101, "I10", 10), (102, "I11", 10), (1, "I509", 10)],
    ]
]

for hours, value in [(0, 60), (0.5, 70), (0.75, 80), (3, 100), (4, 10_000_000), (-0.5, 130), (24, 140)]:
    chart(HEART_RATE, hours, value)
chart(HEART_RATE, 22, 90, stored=23.99)
chart(HEART_RATE, 23, 150, stored=24)
chart(HEART_RATE, 1, 75, stay_id=999)
chart(HEART_RATE, 5, "NaN")
for hours, item, value in [
    (0, FAHRENHEIT, 98.6),
    (1, CELSIUS, 104),
    (2, FAHRENHEIT, 38),
    (3, FAHRENHEIT, 77),
]:
    chart(item, hours, value)
for hours, value in [(0, 0.21), (1, 1), (2, 40)]:
    chart(FIO2, hours, value)
for item, value in [(EYE, 4), (VERBAL, 4), (MOTOR, 6)]:
    chart(item, 1, value)
chart(EYE, 1.5, 2)  # no other part at this time
chart(EYE, 6, 1), chart(VERBAL, 6, 1, text="No Response-ETT"), chart(MOTOR, 6, 1)
chart(WEIGHT, -25, 60), chart(WEIGHT, -3, 70, stored=30), chart(WEIGHT, 2, 80), chart(WEIGHT, 3, 90)
lab(SODIUM, 1, 140, stored=2, value="___")
lab(SODIUM, 2, None, comments='UNABLE TO REPORT, "hemolyzed"\nsee note')
lab(TROPONIN, 1, None, comments="<0.01.  Values above 0.10 suggest injury.")
lab(URINE_GLUCOSE, 1, 300, valueuom="mg/dL"), lab(URINE_GLUCOSE, 1, 17, valueuom="mmol/L")
for specimen, (hours, kind, stored) in enumerate([(1, "ART.", 2), (2, "VEN.", 3), (3, "ART.", 25)]):
    lab(PO2, hours, 90 + specimen, specimen_id=specimen)
    lab(SPECIMEN, hours, None, stored=stored, value=kind, specimen_id=specimen)
RAW["radiology"] = [
    {"subject_id": 1, "charttime": at(hours), "storetime": at(signed), "text": text}
    for hours, signed, text in [(1, 2, 'Clear,\n"lungs"'), (2, 24, "late"), (-1, 1, "before"), (3, None, "x")]
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mimiciv")
    raw = write_raw(folder / "raw", "mimiciv", RAW)

    def build(**settings):
        survhouse.build("mimiciv", raw, settings, home=folder / "warehouse")
        return lambda query: rows("mimiciv", folder / "warehouse", query)

    return build


def labels(query):
    return {stay_id: (hours, event) for stay_id, _, hours, event in query("from labels")}


def hourly(query, feature):
    return dict(
        query(f"select hour, round(value, 6) from hourly where stay_id = 1 and feature = '{feature}'")
    )


class TestDefaults:
    @pytest.fixture(scope="class")
    @classmethod
    def query(cls, built):
        return built(radiology=True)

    def test_exclusions(self, query):
        reasons = dict(query("select stay_id, reason from exclusions"))
        assert reasons.pop(15)
        assert reasons == {5: "outcome_by_landmark", 6: "missing_start_or_end", 8: "below_min_age"}
        assert query("select remaining from attrition order by step")[-1] == (11,)

    def test_age_is_at_admission_and_capped(self, query):
        assert query("select age from cohort where stay_id in (7, 9) order by 1") == [(18,), (90,)]

    def test_deaths(self, query):
        expected = {1: (240, 0), 2: (48, 1), 3: (60, 1), 4: (65, 1), 10: (120, 0), 11: (240, 0)}
        assert expected.items() <= labels(query).items()

    def test_misordered_times_are_kept_and_counted(self, query):
        counts = {"death_without_time": 1, "died_after_discharge": 1, "left_unit_after_death": 1}
        assert dict(query("from anomalies")) == counts | {"began_after_death": 1}

    def test_a_window_averages_hours_not_values(self, query):
        assert hourly(query, "heart_rate") == {0: 70, 3: 100, 22: 90}
        assert dict(query("select window_index, value from windows where feature = 'heart_rate'")) == {
            0: 85,
            5: 90,
        }

    def test_mixed_units(self, query):
        assert hourly(query, "temperature") == {0: 37, 1: 40, 2: 38, 3: 25}
        assert hourly(query, "fio2") == {0: 21, 1: 100, 2: 40}

    def test_gcs(self, query):
        assert hourly(query, "gcs_total") == {1: 14}
        assert hourly(query, "gcs_eye") == {1: 3, 6: 1}
        assert hourly(query, "gcs_verbal") == {1: 4}
        assert hourly(query, "intubated") == {1: 0, 6: 1}

    def test_labs(self, query):
        assert hourly(query, "sodium") == {1: 140}
        assert hourly(query, "troponin_t") == {1: 0.01}
        assert hourly(query, "pao2") == {1: 90}
        assert hourly(query, "glucose") == {}

    def test_weight_is_the_first_known_from_a_day_before(self, query):
        assert query("select value from statics where feature = 'weight'") == [(80,)]
        assert hourly(query, "weight") == {}

    def test_every_dropped_value_is_counted(self, query):
        assert set(query("select feature, reason, n_values from dropped_values")) == {
            ("heart_rate", "out_of_range", 2),
            ("heart_rate", "known_after_landmark", 1),
            ("heart_rate", "unknown_stay", 1),
            ("gcs_verbal", "intubated", 1),
            ("sodium", "not_a_number", 1),
            ("pao2", "not_arterial", 1),
            ("pao2", "known_after_landmark", 1),
            ("weight", "known_after_landmark", 1),
        }

    def test_diagnoses_come_from_finished_admissions(self, query):
        assert query("select code from diagnoses order by 1") == [("10:E8889",), ("9:0389",), ("9:E8889",)]

    def test_reports_count_when_signed(self, query):
        assert query("select text from reports order by 1") == [('Clear,\n"lungs"',), ("x",)]


def test_unit_exit_with_landmarks_lookback_and_a_split_by_year(built):
    query = built(outcome="unit_exit", landmark_hours=[2, 26], lookback_hours=1, split_by="year_group")
    late = dict(query("select stay_id, (duration_hours, event) from labels where landmark_hours = 26"))
    assert {1: (100, 2), 2: (48, 1), 3: (50, 2), 4: (65, 1), 10: (100, 2)}.items() <= late.items()
    assert query("select landmark_hours from cohort where stay_id = 5") == [(2,)]
    windows = (
        "select landmark_hours, window_index, value from windows where feature = 'heart_rate' order by all"
    )
    assert query(windows) == [(2, 5, 85), (26, 0, 100), (26, 5, pytest.approx((90 + 150 + 140) / 3))]
    assert query("select distinct stay_id from cohort where split = 'test' order by 1") == [(7,), (9,)]


def test_death_anywhere_with_chosen_and_unmapped_features(built):
    query = built(
        outcome="death_anywhere", max_horizon_hours=10_000, features="sodium", unmapped_features=True
    )
    expected = {1: (200 + 8760, 0), 2: (48, 1), 11: (482, 1), 12: (201, 1), 13: (200, 0), 14: (475, 1)}
    assert expected.items() <= labels(query).items()
    assert {name for (name,) in query("select feature from features")} == {
        "sodium",
        "labevents.51478 [mg/dl]",
        "labevents.51478 [mmol/l]",
        "age",
        "sex",
    }
