"""The reader on tables as people save them. No dbt build is needed here."""

import gzip
import random
from datetime import datetime

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from survhouse.errors import SurvhouseError
from survhouse.ingest.files import identity, raw_tables, settings_for
from survhouse.ingest.user_tables import open_table
from survhouse.warehouse.check import check

CLEAN = """stay_id,duration_hours,event,start_time,body_weight,ward
007,30.5,1,2150-03-04 05:06:07,70.25,Zoë
010,1300,0,2150-12-24 23:00:00,,West
011,12,2,2150-01-02 00:00:00,-3.5,West
"""
EXPECTED = {
    "stay_id": ["007", "010", "011"],
    "duration_hours": [30.5, 1300, 12],
    "event": ["1", "0", "2"],
    "start_time": [datetime(2150, 3, 4, 5, 6, 7), datetime(2150, 12, 24, 23), datetime(2150, 1, 2)],
    "number:body_weight": [70.25, None, -3.5],
    "category:ward": ["Zoë", "West", "West"],
}
SEMICOLONS = CLEAN.replace(",", ";")
DAY_FIRST = CLEAN.replace("2150-03-04", "04/03/2150").replace("2150-12-24", "24/12/2150")


@pytest.fixture
def read(tmp_path):
    """The filled columns that the reader makes of a file, with its notes under `notes`."""

    def read(content=None, file="stays.csv", **settings):
        if content is not None:
            (tmp_path / file).write_bytes(content.encode() if isinstance(content, str) else content)
        given = {"raw_dir": str(tmp_path), "max_horizon_hours": 240, **settings}
        table = raw_tables(settings_for("custom", given))[file.partition(".")[0].lower()]
        in_order = {"threads": 1}  # with more, the parts of a folder may come in any order
        with duckdb.connect(config=in_order) as con, open_table(con, table, table.find()) as (rows, notes):
            columns = con.sql(rows).to_arrow_table().to_pydict()
        read.notes = "\n".join(notes)
        return {name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)}

    return read


def stays_with(**columns):
    rows = zip(*columns.values(), strict=True)
    lines = [
        ",".join([f"s{n}", str(30 + n * n % 17), str(n % 2), *map(str, row)]) for n, row in enumerate(rows)
    ]
    return "\n".join([",".join(["stay_id,duration_hours,event", *columns]), *lines])


SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "blank rows": CLEAN.replace("\n010", "\n\n   \n,,,,,\n010") + " , ,,,,\n\n",
    "title": '"Cohort, final"\n\nsep=;\n' + SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "header as words": CLEAN.replace("stay_id", "Stay ID").replace("body_weight", '"Body\nWeight"'),
    "decomposed accent": CLEAN.replace("ë", "e\u0308\0"),
    "other numerals": CLEAN.replace("30.5", "3.05E+01").replace("-3.5", "\u22123.5").replace(",,", ",#N/A,"),
    "other times": CLEAN.replace("04 05:06:07", "04T07:06:07+02:00").replace(
        "2150-01-02 00:00:00", "2150/1/2"
    ),
}


@pytest.mark.parametrize("form", SAME)
def test_a_saved_form_reads_as_the_clean_file(read, form):
    assert read(SAME[form]) == EXPECTED


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (
            SEMICOLONS.replace(".", ",").replace("1300", "1\xa0300"),
            {"decimal_mark": ","},
            "line 2: duration_hours is written like '##,#'.*decimal_mark",
        ),
        (SEMICOLONS.replace("1300", "1,300"), {"decimal_mark": "."}, "line 3: duration_hours.*decimal_mark"),
        (DAY_FIRST, {"date_format": "%d/%m/%Y %H:%M:%S"}, "line 2: start_time.*date_format"),
        (CLEAN.encode("cp1252"), {"encoding": "cp1252"}, "not UTF-8.*encoding"),
        (CLEAN.encode("utf-16"), {"encoding": "utf-16"}, "not UTF-8.*encoding"),
        (
            CLEAN.replace(",,", ",unweighed,"),
            {"missing_values": "Unweighed"},
            "line 3: body_weight.*'unweighed'",
        ),
        (CLEAN.replace("stay_id", "Case"), {"columns": {"stay_id": "case"}}, "no column stay_id.*columns"),
    ],
)
def test_an_unclear_form_is_named_and_a_setting_reads_it(read, content, settings, message):
    with pytest.raises(SurvhouseError, match=message):
        read(content)
    assert read(content, **settings) == EXPECTED


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (CLEAN + "Total,1342.5,3,,66.75,\n", {}, "line 5: stay_id is 'Total'"),
        (CLEAN.replace("\n007", "\n,,,,,name\n007"), {}, "line 2: stay_id is empty"),
        (CLEAN.replace("007", "1.23457E+11"), {}, "line 2: .*rounded the id"),
        (CLEAN.replace("70.25", "70,25"), {}, "line 2: the row has too many fields"),
        (CLEAN.replace("70.25", "70_25"), {}, "line 2: body_weight holds '##_##'"),
        (CLEAN.replace("70.25", "\uff17\uff10"), {}, "line 2: body_weight holds '##'"),
        (CLEAN.replace("70.25", "inf"), {}, "line 2: body_weight holds 'inf'"),
        (CLEAN.replace("2150-03-04 05:06:07", "04/03/50"), {"date_format": "%d/%m/%Y"}, "line 2: start_time"),
        (CLEAN.replace("2150-03-04 05:06:07", "45355.2"), {}, "serial date"),
        (CLEAN, {"date_format": "%Q"}, "date_format must be"),
        (CLEAN, {"decimal_mark": ","}, "line 2: .*decimal_mark"),
        (SEMICOLONS.replace("70.25", "70,25"), {"stray_words": "missing"}, "decimal_mark"),
        (CLEAN.replace("ward", "Body weight"), {}, "two columns named body_weight"),
        (CLEAN, {"static_columns": "ward,event"}, "never features"),
        (CLEAN, {"ignored_columns": "wart"}, "ignored_columns names wart"),
        (CLEAN, {"columns": {"patient_id": "person"}}, "no column person"),
        (CLEAN, {"columns": {"ward": "unit"}}, "Write our name first"),
        (stays_with(dose=[f"{n} mg" for n in range(8)]), {}, "dose holds '# mg'.*categorical_columns"),
        (stays_with(**{f"x{n}": [1] for n in range(1998)}), {}, "2,001 columns, and the limit is 2,000"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_fault_is_named_without_the_patients_row(read, content, settings, message):
    with pytest.raises(SurvhouseError, match=message) as caught:
        read(content, **settings)
    assert not any(cell in str(caught.value).partition("stays.csv")[2] for cell in ("007", "Zoë", "70.25"))


def test_any_number_survives_either_decimal_mark(read):
    numbers = [round(random.Random(n).uniform(-1, 1) * 10 ** (n % 8), n % 4) for n in range(200)]
    for mark, swap in {".": {}, ",": str.maketrans(",.", ".,")}.items():
        content = stays_with(x=[f'"{number:,}"'.translate(swap) for number in numbers])
        assert read(content, decimal_mark=mark)["number:x"] == numbers


def test_codes_and_bounds(read):
    content = stays_with(x=["-999", "-999.0", "<0.5", "TRUE", "7"])
    assert read(content, missing_values="-999")["number:x"] == [None, None, 0.5, 1, 7]


def test_a_common_stray_word_still_leaves_numbers(read):
    content = stays_with(x=["pending"] * 7 + [1.5, 2.5, "05"])
    with pytest.raises(SurvhouseError, match="line 2: x holds 'pending'"):
        read(content)
    assert read(content, stray_words="missing")["number:x"][-3:] == [1.5, 2.5, 5]
    assert read(content, categorical_columns="x")["category:x"][-1] == "05"


def test_ids_free_text_times_and_outcomes_are_left_out_and_named(read):
    rows = range(30)
    unsafe = {
        "badge": ("ids or free text", [f"B-{n}x" for n in rows]),
        "postcode": ("ids or free text", [f"{n * 317:05}" for n in rows]),
        "story": ("free text", ["was seen " * 9 + "abc"[n % 3] for n in rows]),
        "seen_on": ("dates", [f"0{n % 3 + 1}/02/2150" for n in rows]),
        "hadm_id": ("named like an id", [n * 7 for n in rows]),
        "discharge_location": ("named like an outcome", ["ab"[n % 2] for n in rows]),
        "days": ("a copy of duration_hours", [round((30 + n * n % 17) / 24, 3) for n in rows]),
        "y": ("a copy of event", [n % 2 for n in rows]),
        "went_home": ("a copy of event", [1 - n % 2 for n in rows]),
        "vital_status": ("a copy of event", [["Alive", "Dead"][n % 2] for n in rows]),
    }
    content = stays_with(x=[n % 7 for n in rows], **{name: cells for name, (_, cells) in unsafe.items()})
    content = "\n".join(f"{n or 'sno'},{line}" for n, line in enumerate(content.splitlines()))
    assert [name for name in read(content) if ":" in name] == ["number:x"]
    for name, (reason, _) in {**unsafe, "sno": ("a row number", None)}.items():
        assert any(f"({reason})" in note and name in note for note in read.notes.splitlines())
    assert "category:discharge_location" in read(content, static_columns="discharge_location")
    with pytest.raises(SurvhouseError, match=r"names badge, but .* ids or free text"):
        read(content, static_columns="badge")


def test_a_copy_of_the_event_is_found_in_a_sorted_file(read):
    rows = [f"s{n},{30 + n % 17},{n // 5500},{'ab'[n // 5500]},{'ab'[n % 2]}" for n in range(6000)]
    found = read("\n".join(["stay_id,duration_hours,event,state,ward", *rows]))
    assert [name for name in found if ":" in name] == ["category:ward"]


def test_categories_spelled_in_several_ways(read):
    content = stays_with(ward=["North east", "North\xa0east", "North  east"], sex=["M", "m", "M"])
    assert read(content)["category:ward"] == ["North east"] * 3
    assert "only by case or a period are kept apart: sex\n" in read.notes


def test_gzip_parquet_and_a_folder_of_parts(read, tmp_path):
    assert read(gzip.compress(CLEAN.encode()), "STAYS.CSV.GZ") == EXPECTED
    table = pa.table({name.rpartition(":")[2]: cells for name, cells in EXPECTED.items()})
    (tmp_path / "stays").mkdir()
    pq.write_table(table[:1], tmp_path / "stays/0.parquet")
    with pytest.raises(SurvhouseError, match="Both"):
        read()
    before = identity(tmp_path / "stays")
    pq.write_table(table[1:].select(table.column_names[::-1]), tmp_path / "stays/1.parquet")
    assert identity(tmp_path / "stays") != before
    assert read(files={"stays": "stays"}) == EXPECTED
    (tmp_path / "stays/2.parquet").write_text("cut off")
    with pytest.raises(SurvhouseError, match=r"2\.parquet is damaged"):
        read(files={"stays": "stays"})


def test_parquet_columns_of_other_types(read, tmp_path):
    columns = {
        "stay_id": [7],
        "duration_hours": pa.array([0.21], pa.float32()),
        "event": [True],
        "start_time": pa.array([0], pa.timestamp("ns", "Asia/Tokyo")),
        "smoker": [False],
        "ward": pa.array(["West"]).dictionary_encode(),
    }
    pq.write_table(pa.table(columns), tmp_path / "stays.parquet")
    assert list(read().values()) == [["7"], [0.21], ["true"], [datetime(1970, 1, 1)], [0], ["West"]]


def test_a_workbook_is_named(read):
    with pytest.raises(SurvhouseError, match="is a workbook"):
        read(b"PK", "stays.xlsx")


def test_measurements(read):
    long = read("stay_id,time,feature,value\n12.0,2150-03-04,Na,140\n", "measurements.csv")
    assert long == {
        "stay_id": ["12"],
        "time": [datetime(2150, 3, 4, 23, 59, 59)],  # a date alone must not make a value known too soon
        "feature": ["Na"],
        "value": [140],
    }
    read("stay_id,hours,feature,value,resulted\n1,2,Na,140,50\n", "measurements.csv")
    assert "left out (not a column of this table): resulted" in read.notes
    with pytest.raises(SurvhouseError, match=r"no column minute.*TABLE\.hours"):  # its unit would be wrong
        read("stay_id,hours,text\n1,50,Clear\n", "reports.csv", columns={"hours": "minute"})
    with pytest.raises(SurvhouseError, match="If it is long"):
        read("stay_id,hours,test,result\n1,2,sodium,140\n1,3,urea,7\n", "measurements.csv")
    with pytest.raises(SurvhouseError, match=r"no column hours \(or time\)"):
        read("stay_id,feature,value\n1,sodium,140\n", "measurements.csv")


def test_defaults_follow_the_files_that_are_there(tmp_path):
    given = {"raw_dir": str(tmp_path), "max_horizon_hours": 48}

    def resolved(**settings):
        found = settings_for("custom", given | settings)
        return found["landmark_hours"], found["timeseries"], found["icd"]

    assert resolved() == ([0], False, False)
    assert resolved(landmark_hours=6) == ([6], False, False)
    assert resolved(files={"measurements": "absent.csv"}) == ([24], True, False)
    (tmp_path / "measurements.csv").touch()
    (tmp_path / "diagnoses.parquet").touch()
    assert resolved() == ([24], True, True)
    with pytest.raises(SurvhouseError, match="max_horizon_hours has no default"):
        settings_for("custom", {"raw_dir": str(tmp_path)})


def test_check_describes_the_columns_and_finds_repeated_stays(tmp_path):
    (tmp_path / "stays.csv").write_text(CLEAN.replace(",2,", ",1,"), encoding="utf-8")
    [report] = check("custom", tmp_path, {"max_horizon_hours": 240})
    for fact in ("3 rows", "numbers: body_weight", "categories: ward", "0 (1), 1 (2)", "no patient_id"):
        assert fact in report
    (tmp_path / "stays.csv").write_text(CLEAN.replace("010", "007"), encoding="utf-8")
    with pytest.raises(SurvhouseError, match="Duplicate stay ids"):
        check("custom", tmp_path, {"max_horizon_hours": 240})
