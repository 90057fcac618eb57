"""Whole builds of the target `meds`."""

from datetime import datetime, timedelta

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from handmade import read_by_duckdb_1
from survhouse.errors import SurvhouseError
from survhouse.warehouse.build import build
from survhouse.warehouse.check import check
from survhouse.warehouse.connection import connect

START = datetime(2150, 1, 1, 6)
SCHEMA = pa.schema(
    {
        "subject_id": pa.int64(),
        "time": pa.timestamp("us"),
        "code": pa.string(),
        "numeric_value": pa.float32(),
        "text_value": pa.large_string(),
    }
)
# By subject: hours from START, code and value. Hour 42 is a midnight.
RECORDS = {
    1: [
        (None, "SEX//F"),
        (-500, "DX//10//I10"),
        (-6, "DX//10//R99"),  # a date alone, on the day of the stay
        (0, "IN//Ward 3"),
        (1, "LOINC/8867-4//bpm", 80),
        (1, "LOINC/8867-44", 200),
        (2, "O2 (it's)", 0.21),
        (3, "NOTE", None, "Clear lungs."),
        (18, "LOINC/8867-4//bpm", 90),  # at midnight, under a code that has times
        (4, "LAB//RESULT//52033//UNK", None, "ART."),
        (4.05, "LAB//RESULT//50821//mm Hg", 95),
        (5, "LAB//RESULT//50821//mm Hg", 300),  # of no typed specimen
        (8, "LAB//RESULT//52033//UNK", None, "ART."),
        (8.05, "LAB//RESULT//52033//UNK", None, "VEN."),
        (8.1, "LAB//RESULT//50821//mm Hg", 40),
        (18, "CREA", 2),  # a date alone, so perhaps after the landmark at 06:00
        (24, "LOINC/8867-4//bpm", 150),
        (30, "SEPSIS//severe"),
        (50, "OUT//home"),
        (42, "MEDS_DEATH"),  # a date alone, on the day of a live discharge
    ],
    2: [(0, "IN//Ward 1"), (50, "OUT//dead"), (42, "MEDS_DEATH")],
    3: [(0, "IN//Ward 1"), (18, "SURGERY"), (40, "MEDS_DEATH"), (45, "OUT//other")],
    # The first stay has no end. Surgery has dates alone.
    4: [(0, "IN//Ward 1"), (100, "IN//Ward 2"), (101, "SEX//M"), (138, "SURGERY"), (160, "OUT//home")],
}
SETTINGS = {
    "start_codes": "IN",
    "end_codes": "OUT",
    "admission_codes": "IN",
    "discharge_codes": "OUT",
    "died_codes": "OUT//dead",
    "concept_codes": {"LOINC/8867-4": "heart_rate", "O2 (it's)": "fio2", "CREA": "creatinine"},
    "static_codes": {"SEX": "sex", "IN": "unit"},
    "diagnosis_codes": "DX",
    "report_codes": "NOTE",
    "radiology": True,
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    """A MEDS 0.4 data set with codes of its own, no births, and a shard that lacks the optional columns."""
    folder = tmp_path_factory.mktemp("meds")
    for subject, record in RECORDS.items():
        rows = [
            (subject, None if hours is None else START + timedelta(hours=hours), *rest)
            for hours, *rest in record
        ]
        table = pa.Table.from_pylist([dict(zip(SCHEMA.names, row, strict=False)) for row in rows], SCHEMA)
        (folder / f"data/{subject}").mkdir(parents=True)
        pq.write_table(
            table if subject == 1 else table.select([0, 1, 2]), folder / f"data/{subject}/0.parquet"
        )
    (folder / "metadata").mkdir()
    splits = pa.table({"subject_id": [1, 2, 3], "split": ["train", "tuning", "held_out"]})
    pq.write_table(splits, folder / "metadata/subject_splits.parquet")
    return folder


def query(dataset, home, sql):
    with connect(dataset, home) as con:
        return con.sql(f"{sql} order by all").fetchall()


def test_own_codes(raw, home):
    build("meds", raw, SETTINGS | {"outcome": "death_or_discharge"}, home=home)
    expected = {
        "stay_id, duration_hours, event from labels": [
            ("1-1", 50, 2),
            ("2-1", 50, 1),
            ("3-1", 40, 1),
            ("4-2", 60, 2),
        ],
        "stay_id, reason from exclusions": [("4-1", "missing_start_or_end")],
        "feature, window_index, round(value, 6) from windows": [
            ("fio2", 0, 21),
            ("heart_rate", 0, 80),
            ("heart_rate", 4, 90),
            ("pao2", 1, 95),
        ],
        "feature, reason from dropped_values": [
            ("creatinine", "known_after_landmark"),
            ("pao2", "not_arterial"),
        ],
        "stay_id, category from statics where feature = 'sex'": [("1-1", "F")],
        "unit from cohort where stay_id = '4-2'": [("Ward 2",)],
        "code from diagnoses": [("10:I10",)],
        "text from reports": [("Clear lungs.",)],
    }
    assert {sql: query("meds", home, f"select {sql}") for sql in expected} == expected


def test_outcome_codes_and_listed_splits(raw, home):
    outcome = {"outcome": "codes", "outcome_codes": {"SEPSIS": "sepsis", "OUT//dead": "death"}}
    build("meds", raw, SETTINGS | outcome | {"split_by": "files", "unmapped_features": True}, home=home)
    labels = query(
        "meds", home, "select stay_id, split, duration_hours, event from labels natural join cohort"
    )
    assert labels == [("1-1", "train", 30, 1), ("2-1", "val", 50, 2), ("3-1", "test", 45, 0)]
    assert "main.windows" in read_by_duckdb_1("meds", home)
    assert query("meds", home, "select value from windows where feature = 'LOINC/8867-44'") == [(200,)]


def test_an_outcome_with_a_date_alone_is_never_backdated(raw, home):
    outcome = {"outcome": "codes", "outcome_codes": {"MEDS_DEATH": "death", "SURGERY": "surgery"}}
    build("meds", raw, SETTINGS | outcome, home=home)
    assert query("meds", home, "select stay_id, round(duration_hours, 2), event from labels") == [
        ("1-1", 50, 0),  # went home alive, and died later that day
        ("2-1", 50, 1),
        ("3-1", 40, 1),  # died at 22:00 on the day of surgery, which counts from that day's end
        ("4-2", 60, 2),  # went home on the day of surgery
    ]


def test_codes_that_are_not_there_are_named(raw, home):
    with pytest.raises(SurvhouseError, match="Setting censoring_codes names LEFT, which covers no code"):
        build("meds", raw, SETTINGS | {"censoring_codes": "LEFT"}, home=home)
    with pytest.raises(SurvhouseError, match="code of the setting start_codes"):
        build("meds", raw, {"end_codes": "OUT"}, home=home)
    assert "IN 5; OUT 4" in check("meds", raw)[0]


def test_a_code_that_covers_nothing_is_refused_unless_it_is_a_default(raw, home):
    typos = {"discharge_codes": ["OUT", "OU"], "static_codes": {"SEX": "sex", "GENDER": "gender"}}
    with pytest.raises(
        SurvhouseError, match=r"^Setting discharge_codes names OU, which covers no code[^\n]*$"
    ):
        build("meds", raw, SETTINGS | typos, home=home)
    build("meds", raw, SETTINGS | typos | {"accepted_losses": "discharge_codes"}, home=home)


def test_the_demo_agrees_with_the_native_route(real_data, home):
    settings = {"outcome": "death_or_discharge"}
    build("meds", real_data / "mimic-iv-demo-meds", settings, home=home)
    build("mimiciv", real_data / "mimic-iv-demo", settings, home=home)
    for n_rows, rest in [
        (117, "patient_id, split, age, sex, unit from cohort"),
        (117, "duration_hours, event from labels"),
        (695, "window_index, value from windows where feature = 'heart_rate'"),
        (1665, "code from diagnoses"),
    ]:
        ours, native = (query(name, home, f"select stay_id::bigint, {rest}") for name in ("meds", "mimiciv"))
        assert ours == native
        assert len(ours) == n_rows


def test_a_readmission_does_not_decide_who_is_in_the_cohort(real_data, home):
    settings = {"start_codes": "ICU_DISCHARGE", "end_codes": "HOSPITAL_DISCHARGE", "landmark_hours": [0]}
    settings |= {"outcome": "codes", "outcome_codes": {"ICU_ADMISSION": "back"}, "max_horizon_hours": 5000}
    build("meds", real_data / "mimic-iv-demo-meds", settings, home=home)
    stays = real_data / "mimic-iv-demo/icu/icustays.csv.gz"
    readmitted = f"""
        select stay_id::text,
            round(epoch(lead(intime) over (partition by hadm_id order by intime) - outtime) / 3600, 3) as h
        from '{stays}' qualify h is not null"""
    expected = query("meds", home, readmitted)
    assert len(expected) == 12
    assert (
        query("meds", home, "select stay_id, round(duration_hours, 3) from labels where event = 1")
        == expected
    )


def test_gases_stamped_when_stored_keep_their_specimen(real_data, home, tmp_path):
    """The demo in the form of MIMIC_IV_MEDS 0.1, which stamps each result at its own `storetime`."""
    labs = f"'{real_data}/mimic-iv-demo/hosp/labevents.csv.gz'"
    (tmp_path / "data").mkdir()
    duckdb.sql(f"""
        select subject_id, time, code, icustay_id from '{real_data}/mimic-iv-demo-meds/data/*/*.parquet'
        where code not like 'LAB//%'
        union all by name
        select subject_id, storetime as time,
            concat_ws('//', 'LAB//RESULT', itemid, coalesce(valueuom, 'UNK')) as code,
            valuenum::float as numeric_value, value as text_value
        from {labs} where itemid in (50821, 52033)""").write_parquet(str(tmp_path / "data/0.parquet"))
    build("meds", tmp_path, home=home)
    arterial = f"""
        select distinct stay_id, floor(epoch(storetime - intime) / 3600 / 4) as window_index
        from {labs} join '{real_data}/mimic-iv-demo/icu/icustays.csv.gz' using (subject_id)
        where itemid = 50821 and valuenum is not null and window_index between 0 and 5
            and specimen_id in (select specimen_id from {labs} where value = 'ART.')
            and stay_id::text in (select stay_id from cohort)"""
    expected = set(query("meds", home, arterial))
    ours = set(
        query("meds", home, "select stay_id::bigint, window_index from windows where feature = 'pao2'")
    )
    assert ours <= expected
    assert (len(ours), len(expected)) == (184, 186)
