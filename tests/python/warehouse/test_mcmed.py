"""MC-MED's traps, on files written by hand from its documentation. Visits start past the year 2262."""

import pytest
import yaml

import survhouse
from handmade import clock, rows, write_raw

at = clock("2290-03-04 00:30:00", "%Y-%m-%dT%H:%M:%SZ")


def visit(n, dispo="Discharge", decided=5, left=7, **rest):
    times = {"Arrival_time": at(0), "Dispo_time": at(decided), "Departure_time": at(left), "ED_LOS": left}
    return {"MRN": n, "CSN": n, "Age": 40, "ED_dispo": dispo, **times, **rest}


def numeric(measure, hours, value, source="Monitor"):
    return {"CSN": 1, "Source": source, "Measure": measure, "Value": value, "Time": at(hours)}


def lab(name, hours, value, unit=None):
    component = {"Component_name": name, "Component_value": value, "Component_units": unit}
    return {"CSN": 1, "Result_time": at(hours), **component}


RAW = {
    "visits": [
        visit(1, Triage_Temp=37.5, Triage_HR=900, Triage_acuity="2-Emergent", Race="NA"),
        visit(2, "Inpatient", DC_dispo="Expired"),
        visit(3, "ICU", decided=4),
        visit(4, "Observation", decided=30, left=40),
        visit(5, DC_dispo="Expired to be Readmitted as Donor"),
        visit(6, decided=3),
        visit(7, "Inpatient", decided=None),
        visit(8, left=None, ED_LOS=6),
        visit(9, left=None),
        visit(10, dispo=None),
        visit(11, decided=0.2, left=0.4),
        visit(12, "ICU", decided=1, left=2),
    ],
    "numerics": [
        numeric("Temp", 0, 100.4, "Chart"),
        numeric("HR", 1, 0),
        numeric("HR", 1.5, 70),
        numeric("HR", 3, 99),
        numeric("LPM_O2", 2, 0, "Chart"),
        numeric("Perf", 0, 0),
        numeric("Perf", 0.5, 2),
    ],
    "labs": [
        lab("POC:SODIUM, ISTAT", 1, "138"),
        lab("SODIUM", 3, "150"),
        lab("TROPONIN I", 1, "<0.02", "ng/mL"),
        lab("TROPONIN I", 2, "40", "ng/L"),
        lab("GLUCOSE: URINE (UA)", 1, "500"),
        lab("POTASSIUM", 1, "Hemolyzed,\nsee note"),
    ],
    "pmh": [
        {"MRN": 1, "Noted_date": f"2290-03-0{day}T00:00:00Z", "CodeType": kind, "Code": code}
        for day, kind, code in [
            (3, "Dx10", "I10"),
            (3, "Dx9", "0389"),
            (4, "Dx10", "R05"),
            (5, "Dx10", "J18"),
        ]
    ]
    + [{"MRN": 1, "CodeType": "Dx10", "Code": "E11"}],
    "rads": [
        {"CSN": visit, "Result_time": time, "Study": "XR", "Impression": "Clear"}
        for visit, time in [(1, at(2)), (1, at(3)), (1, None), (99, at(2))]
    ],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mcmed")
    write_raw(folder / "raw" / "data", "mcmed", RAW)
    for split, visits in {"train": "1\n2\n3\n", "val": "4\n", "test": "5\n7\n"}.items():
        (folder / "raw" / "data" / f"split_chrono_{split}.csv").write_text(visits)
    return folder


def built(folder, **settings):
    survhouse.build("mcmed", folder / "raw", settings, home=folder / "warehouse")
    return lambda query: rows("mcmed", folder / "warehouse", query)


class TestDisposition:
    @pytest.fixture(scope="class")
    @classmethod
    def query(cls, folder):
        return built(folder, radiology=True)

    def test_labels(self, query):
        labels = dict(query("select stay_id, (duration_hours, event) from labels"))
        assert labels == {
            1: (5, 1),
            2: (5, 2),
            3: (4, 3),
            4: (24, 0),
            5: (5, 0),
            7: (7, 2),
            8: (5, 1),
            10: (5, 0),
        }
        assert query("from causes order by 1") == [(1, "home"), (2, "ward"), (3, "ICU"), (4, "observation")]

    def test_exclusions(self, query):
        assert dict(query("select stay_id, reason from exclusions")) == {
            6: "outcome_by_landmark",
            9: "missing_start_or_end",
            11: "below_min_stay",
            12: "left_before_landmark",
        }

    def test_values(self, query):
        assert dict(query("select (feature, window_index), round(value, 6) from windows")) == {
            ("temperature", 0): 38,
            ("heart_rate", 1): 70,
            ("o2_flow", 2): 0,
            ("sodium", 1): 138,
            ("troponin_i", 1): 0.02,
            ("troponin_i", 2): 0.04,
        }

    def test_statics(self, query):
        statics = query("select feature, coalesce(category, value::text) from statics where stay_id = 1")
        assert dict(statics) == {
            "age": "40.0",
            "race": "NA",
            "triage_temperature": "37.5",
            "triage_acuity": "2.0",
        }

    def test_history_ends_the_day_before(self, query):
        assert query("select code from diagnoses order by 1") == [("10:I10",), ("9:0389",)]

    def test_reports(self, query):
        assert query("select text from reports") == [("XR: Clear",)]

    def test_what_cannot_be_placed_is_counted(self, query):
        counts = dict(query("select (feature, reason), n_values from dropped_values"))
        places = [("diagnoses", "no_time"), ("reports", "no_time"), ("reports", "unknown_stay")]
        assert [counts[place] for place in places] == [1, 1, 1]


def test_its_own_split_files_at_landmark_zero(folder):
    query = built(folder, split_by="files", split_files="chrono", landmark_hours=0)
    splits = {1: "train", 2: "train", 3: "train", 4: "val", 5: "test", 7: "test"}
    assert dict(query("select stay_id, split from cohort")) == splits
    assert query("select reason from exclusions where stay_id = 8") == [("in_no_split",)]
    assert query("select distinct kind from features order by 1") == [("category",), ("static",)]


def test_a_survbench_config(folder, tmp_path):
    config = {
        "dataset": {"name": "mcmed", "base_dir": str(folder / "raw"), "files": {"labels": "visits.csv"}},
        "splits": {"train": 1, "val": 0, "test": 0},
        "output": {"dir": str(tmp_path / "out"), "files": {"scaler": "scaler_mcmed.pkl"}},
    }
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    train = survhouse.run("mcmed", config=tmp_path / "config.yaml", home=folder / "warehouse").train
    labels = dict(zip(train.stay_ids, zip(train.durations, train.events, strict=True), strict=True))
    assert {"1": (7, 0), "2": (7, 2), "3": (7, 1), "4": (24, 0), "12": (2, 1)}.items() <= labels.items()
    assert "11" not in labels
    assert train.x.shape[1] == 6
    assert (tmp_path / "out" / "scaler_mcmed.pkl").exists()
    perfusion = "select value from windows where feature = 'numerics.Perf'"
    assert rows("mcmed", folder / "warehouse", perfusion) == [(2,)]
