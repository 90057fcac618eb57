"""The files read as the real ones do, and hold the real ones' traps."""

import csv
import gzip
import hashlib

import duckdb
import pytest

from survhouse import synth
from survhouse.synthetic import LAYOUTS

STAYS = {"mimiciv": 260, "eicu": 1500, "mcmed": 2500}  # more than one chunk of each


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {name: synth(name, tmp_path_factory.mktemp(name), stays) for name, stays in STAYS.items()}


@pytest.fixture(scope="module")
def database(folders):
    """Every file as a table, read strictly: a row of the wrong width fails."""
    database = duckdb.connect()
    for dataset, folder in folders.items():
        for name, header in LAYOUTS[dataset].HEADERS.items():
            table = name.split("/")[-1].split(".")[0]
            database.execute(
                f"create table {table} as from read_csv(?, header = {bool(header)},"
                f""" auto_detect = false, delim = ',', quote = '"', escape = '"',"""
                f" columns = {dict.fromkeys((header or 'CSN').split(','), 'varchar')})",
                [str(folder / name)],
            )
    return database


def count(database, rows):
    return database.sql(f"select count(*) from {rows}").fetchall()[0][0]


@pytest.mark.parametrize(("dataset", "demo"), [("mimiciv", "mimic-iv-demo-more"), ("eicu", "eicu-demo-more")])
def test_names_and_headers_are_the_real_demos(folders, real_data, dataset, demo):
    """eICU's demo spells one name in lower case."""
    real = {
        path.relative_to(real_data / demo).as_posix().lower(): path for path in (real_data / demo).rglob("*")
    }
    for name in LAYOUTS[dataset].HEADERS.keys() - {"note/radiology.csv.gz", "nurseCharting.csv.gz"}:
        with gzip.open(real[name.lower()]) as theirs, gzip.open(folders[dataset] / name) as ours:
            assert ours.readline().strip() == theirs.readline().strip()


def test_checksums_and_gzip_trailers_hold(folders):
    for line in (folders["eicu"] / "SHA256SUMS.txt").read_text().splitlines():
        checksum, name = line.split(" ")
        content = (folders["eicu"] / name).read_bytes()
        assert hashlib.sha256(content).hexdigest() == checksum
        assert name.endswith(".npz") or gzip.decompress(content).endswith(b"\n")


def test_reports_span_lines_and_hold_quotes(folders):
    with gzip.open(folders["mimiciv"] / "note/radiology.csv.gz", "rt", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file, strict=True)]
    assert all("\nIMPRESSION:" in text for text in texts)
    assert any('"baseline"' in text for text in texts)


@pytest.mark.parametrize(
    ("table", "dataset", "real_rows_per_stay"),
    [
        ("icustays", "mimiciv", 1),
        ("patients", "mimiciv", 364_627 / 94_458),
        ("admissions", "mimiciv", 546_028 / 94_458),
        ("diagnoses_icd", "mimiciv", 6_364_488 / 94_458),
        ("labevents", "mimiciv", 158_374_764 / 94_458),
        ("chartevents", "mimiciv", 432_997_491 / 94_458),
        ("radiology", "mimiciv", 2_321_355 / 94_458),
        ("patient", "eicu", 1),
        ("lab", "eicu", 39_132_531 / 200_859),
        ("vitalPeriodic", "eicu", 146_671_642 / 200_859),
        ("vitalAperiodic", "eicu", 25_075_074 / 200_859),
        ("visits", "mcmed", 1),
        ("numerics", "mcmed", 47_821_508 / 118_385),
        ("pmh", "mcmed", 755_341 / 118_385),
    ],
)
def test_rows_per_stay_are_near_the_real_ones(database, table, dataset, real_rows_per_stay):
    tolerance = 0 if real_rows_per_stay == 1 else 0.2
    assert count(database, table) / STAYS[dataset] == pytest.approx(real_rows_per_stay, rel=tolerance)


@pytest.mark.parametrize(
    "rows",
    [
        *(
            f"(select {key} from {table} group by all having count(*) > 1)"
            for table, key in {
                "patients": "subject_id",
                "admissions": "hadm_id",
                "icustays": "stay_id",
                "labevents": "labevent_id",
                "radiology": "note_id",
                "d_labitems": "itemid",
                "d_items": "itemid",
                "patient": "patientunitstayid",
                "lab": "labid",
                "vitalPeriodic": "vitalperiodicid",
                "visits": "CSN",
            }.items()
        ),
        "admissions anti join patients using (subject_id)",
        "icustays anti join admissions using (subject_id, hadm_id)",
        "chartevents anti join icustays using (subject_id, hadm_id, stay_id)",
        "chartevents anti join d_items using (itemid)",
        *(
            f"{table} anti join (from icustays, d_items) using (subject_id, hadm_id, stay_id, itemid)"
            for table in ("inputevents", "outputevents", "procedureevents")
        ),
        "inputevents join icustays using (stay_id)"
        " where endtime::timestamp - interval 2 minutes > outtime::timestamp",
        "admissions join patients using (subject_id) where admittime[:10] > dod",
        "labevents anti join d_labitems using (itemid)",
        "admissions a join admissions b using (subject_id) where b.admittime > a.deathtime",
        "admissions join patients using (subject_id) where deathtime[:10] != coalesce(dod, '')",
        "patient anti join hospital using (hospitalid)",
        "(select uniquepid from patient group by all having count(distinct (gender, age)) > 1)",
        "(from split_random_train join visits using (CSN))"
        " join (from split_random_test join visits using (CSN)) using (MRN)",
    ],
)
def test_files_agree_with_each_other(database, rows):
    assert count(database, rows) == 0


@pytest.mark.parametrize(
    "rows",
    [
        "chartevents where itemid = '223761' and valuenum::double between 95 and 105",
        "chartevents where itemid = '223762' and valuenum::double between 95 and 105",
        "chartevents where value = 'No Response-ETT' and valuenum = '1'",
        "chartevents where itemid = '220045' and valuenum::double > 1000",
        "chartevents where storetime::timestamp > charttime::timestamp + interval 2 hours",
        "inputevents where storetime < endtime and statusdescription = 'Stopped'",
        "inputevents where storetime::timestamp > starttime::timestamp + interval 2 hours",
        "inputevents where rateuom = 'units/hour'",
        "procedureevents where storetime::timestamp > starttime::timestamp + interval 2 days",
        "outputevents where storetime < charttime",
        "pharmacy where entertime > starttime",
        "microbiologyevents where charttime is null",
        "labevents where value = '___' and valuenum is not null",
        "labevents where value = '<0.02' and valuenum is null",
        "labevents where hadm_id is null",
        "labevents where storetime is null",
        "(from labevents where itemid = '50821')"
        " join (from labevents where itemid = '52033' and value = 'VEN.') using (specimen_id)",
        "patients anti join icustays using (subject_id)",
        "icustays join admissions using (hadm_id) where outtime > deathtime",
        "(select hadm_id from icustays group by all having count(*) > 1)",
        "diagnoses_icd where icd_code = '0389'",
        "patient where age = '> 89'",
        "patient where hospitaldischargestatus is null",
        "patient where hospitaldischargeoffset::int < unitdischargeoffset::int",
        "(select uniquepid from patient group by all having count(distinct patienthealthsystemstayid) > 1)",
        "(select patientunitstayid, labresultoffset from lab where labname = 'sodium' group by all"
        " having count(distinct labresultrevisedoffset) > 1)",
        "visits where Arrival_time > '2263'",
        "visits where Dispo_time is null",
        "numerics where Measure = 'Temp' and Value::double between 95 and 105",
        "labs where Component_value = '<0.02'",
        "labs where contains(Component_value, chr(10))",
        "labs where Result_time < Order_time",
        "pmh join visits using (MRN) where Noted_date > Arrival_time",
    ],
)
def test_the_sources_traps_occur(database, rows):
    assert count(database, rows) > 0
