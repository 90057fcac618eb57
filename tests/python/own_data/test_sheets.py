"""The reader on tables as people save them. No dbt build is needed here."""

import gzip
import random
from datetime import datetime, timedelta

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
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


def with_times(*times):
    content = CLEAN
    for time, written in zip(EXPECTED["start_time"], times, strict=True):
        content = content.replace(str(time), written)
    return content


@pytest.fixture
def read(tmp_path):
    """The filled columns that the reader makes of a file, with its `notes` and the `flags` that it raised."""

    def read(content=None, file="stays.csv", **settings):
        if content is not None:
            (tmp_path / file).write_bytes(content.encode() if isinstance(content, str) else content)
        given = {"raw_dir": str(tmp_path), "max_horizon_hours": 240, **settings}
        table = raw_tables(settings_for("custom", given))[file.partition(".")[0].lower()]
        in_order = {"threads": 1}  # with more, the parts of a folder may come in any order
        with duckdb.connect(config=in_order) as con, open_table(con, table, table.find()) as (rows, notes):
            columns = con.sql(rows).to_arrow_table().to_pydict()
        read.notes = "\n".join(notes)
        read.flags = {name for name, cells in columns.items() if cells and cells[0] is True}
        filled = {name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)}
        return {name: cells for name, cells in filled.items() if not isinstance(cells[0], bool)}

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
    "decimal commas": SEMICOLONS.replace(".", ",").replace("1300", "1.300"),
    "quoted decimal commas": CLEAN.replace("30.5", '"30,5"')
    .replace("70.25", '"70,25"')
    .replace("-3.5", '"-3,5"'),
    "thousands": SEMICOLONS.replace("1300", "1,300"),
    **{f"missing as {word}": CLEAN.replace(",,", f",{word},") for word in (".", r"\N", "#NULL!", "<NA>")},
    "short times": with_times("2150-03-04T05:06:07", "2150-12-24 23:00", "2150/1/2"),
    "zones": with_times("2150-03-04T07:06:07+02:00", "2150-12-24 23:00:00Z", "2150-01-01 19:00:00-05"),
    "day first": with_times("04.03.2150 05:06:07", "24.12.2150 23:00", "2.1.2150"),
    "month first": with_times("3/4/2150 5:06:07 AM", "12/24/2150 11:00 pm", "1/2/2150 12:00 AM"),
    "SAS dates": with_times("04MAR2150:05:06:07", "24DEC2150:23:00:00.000", "02JAN2150"),
    "named months": with_times("4-Mar-2150 05:06:07", '"December 24, 2150 23:00"', "2 January 2150"),
}


@pytest.mark.parametrize("form", SAME)
def test_a_saved_form_reads_as_the_clean_file(read, form):
    assert read(SAME[form]) == EXPECTED


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (
            with_times("04/03/2150 05:06:07", "2150-12-24 23:00", "2150-01-02"),
            {"date_format": "%d/%m/%Y %H:%M:%S"},
            "line 2: start_time.*day and month.*date_format",
        ),
        (CLEAN.encode("cp1252"), {"encoding": "cp1252"}, "not UTF-8.*encoding"),
        (CLEAN.encode("utf-16"), {"encoding": "utf-16"}, "not UTF-8.*encoding"),
        (
            CLEAN.replace(",,", ",unweighed,"),
            {"missing_values": "Unweighed"},
            "line 3: body_weight holds text.*missing_values",
        ),
        (CLEAN.replace("event", "Dead"), {"columns": {"event": "dead"}}, "no column event.*columns"),
    ],
)
def test_an_unclear_form_is_named_and_a_setting_reads_it(read, content, settings, message):
    with pytest.raises(SurvhouseError, match=message):
        read(content)
    assert read(content, **settings) == EXPECTED


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (CLEAN + "Total,1342.5,3,,66.75,\n", {}, "line 5: stay_id marks a row of totals"),
        (CLEAN.replace("\n007", "\n,,,,,name\n007"), {}, "line 2: stay_id is empty"),
        (
            CLEAN.replace("stay_id", "name") + "Total,1342.5,3,,66.75,\n",
            {},
            "line 5: name marks a row of totals",
        ),
        (CLEAN.replace("70.25", "Jane Smith"), {}, "line 2: body_weight holds text"),
        (with_times("Jane Smith", "", ""), {}, "line 2: start_time holds no date"),
        (
            with_times("2150-03-04 05:06Z", "2150-03-04 05:06", "2150-03-04 05:07"),
            {},
            "line 2: .*without a zone",
        ),
        (with_times("13/01/2150", "14/01/2150", "01/13/2150"), {}, "line 4: start_time.*date_format"),
        (stays_with(patient_id=["a", "NA", "NA"]), {}, "line 3: patient_id is empty or marked as missing"),
        (stays_with(x=[1, 2]), {"columns": {"stays.start_time": "x"}}, "line 2: x holds a number"),
        (CLEAN.replace("007", "1.23457E+11"), {}, "line 2: .*rounded the id"),
        (CLEAN.replace("70.25", "70,25"), {}, "line 2: the row has too many fields"),
        (CLEAN.replace("70.25", "70_25"), {}, "line 2: body_weight holds text"),
        (CLEAN.replace("70.25", "\uff17\uff10"), {}, "line 2: body_weight holds text"),
        (CLEAN.replace("70.25", "inf"), {}, "line 2: body_weight holds text"),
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
        (stays_with(dose=[f"{n} mg" for n in range(8)]), {}, "dose holds text.*categorical_columns"),
        (stays_with(**{f"x{n}": [1] for n in range(1998)}), {}, "2,001 columns, and the limit is 2,000"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_fault_is_named_without_the_patients_row(read, content, settings, message):
    with pytest.raises(SurvhouseError, match=message) as caught:
        read(content, **settings)
    assert not any(
        cell in str(caught.value).partition("stays.csv")[2] for cell in ("007", "Zoë", "70.25", "Jane")
    )


def test_any_number_survives_either_decimal_mark(read):
    numbers = [round(random.Random(n).uniform(-1, 1) * 10 ** (n % 8), n % 4) for n in range(200)]
    for mark, swap in {".": {}, ",": str.maketrans(",.", ".,")}.items():
        content = stays_with(x=[f'"{number:,}"'.translate(swap) for number in numbers])
        assert read(content, decimal_mark=mark)["number:x"] == numbers
        assert read(content)["number:x"] == numbers


def test_a_mark_that_no_cell_settles_is_asked_for(read, monkeypatch):
    commas = stays_with(x=[850, "1.980", 700])
    assert read(commas)["number:x"] == [850, 1.98, 700]
    content = commas.replace(",", ";")
    with pytest.raises(SurvhouseError, match=r"line 3: x .*decimal_mark"):
        read(content)
    assert read(content, decimal_mark=",")["number:x"] == [850, 1980, 700]
    monkeypatch.setattr("survhouse.ingest.user_tables.FIRST_CELLS", 4)  # the last row is past the first look
    assert read(content.replace("700", "0,5"))["number:x"] == [850, 1980, 0.5]
    assert read(content.replace("700", "0.5"))["number:x"] == [850, 1.98, 0.5]


def test_codes_and_bounds(read):
    content = stays_with(x=["-999", "-999.0", "<0.5", "TRUE", "90+"])
    assert read(content, missing_values="-999")["number:x"] == [None, None, 0.5, 1, 90]


def test_a_common_stray_word_still_leaves_numbers(read):
    content = stays_with(x=["pending"] * 7 + [1.5, 2.5, "05"])
    with pytest.raises(SurvhouseError, match="line 2: x holds text"):
        read(content)
    assert read(content, stray_words="missing")["number:x"][-3:] == [1.5, 2.5, 5]
    assert read(content, categorical_columns="x")["category:x"][-1] == "05"


def test_names_and_dates_rule_out_only_ids_dates_and_remarks(read):
    left_out = {
        "seen_on": ("dates", ["01/02/2150", "03MAR2150"]),
        "admit_date": ("named like a date", [45355, 45356]),
        "hadm_id": ("named like an id", [7, 14]),
        "notes": ("named like free text", ["seen", "seen"]),
    }
    honest = ["prothrombin_time", "prior_readmissions", "duration_of_diabetes", "family_death"]
    content = stays_with(
        **{name: [1, 2] for name in honest}, **{name: cells for name, (_, cells) in left_out.items()}
    )
    assert [name for name in read(content) if ":" in name] == [f"number:{name}" for name in honest]
    for name, (reason, _) in left_out.items():
        assert f"left out ({reason}): {name}" in read.notes
    assert "number:hadm_id" in read(content, static_columns="hadm_id")
    with pytest.raises(SurvhouseError, match=r"names seen_on, but .* dates"):
        read(content, static_columns="seen_on")


@pytest.mark.parametrize(
    "bands",
    [["<65", ">=65"], ["<=20", "20-50", ">50"], ["[0-10)", "[10-20)"], ["18 to 64", "65+"], ['"(0,5]"']],
)
@pytest.mark.parametrize("name", ["size", "age"])
def test_bands_are_categories(read, name, bands):
    found = read(stays_with(**{name: bands * 3}))
    assert found.keys() == {"stay_id", "duration_hours", "event", f"category:{name}"}
    assert found[f"category:{name}"] == [band.strip('"') for band in bands] * 3


def test_a_column_with_numbers_and_words_is_given_as_both(read):
    found = read(stays_with(stage=["1", "2a", "2b", "2a"], nodes=["0", "0", "0", "1-3"]))
    assert (found["number:stage"], found["category:stage"]) == (
        [1, None, None, None],
        ["1", "2a", "2b", "2a"],
    )
    assert found["category:nodes"] == ["0", "0", "0", "1-3"]


def test_categories_take_their_commonest_spelling(read):
    content = stays_with(
        ward=["North east", "North\xa0east", "NORTH  EAST.", "West"], sex=["M", "m", "M", "f"]
    )
    found = read(content)
    assert found["category:ward"] == ["North east"] * 3 + ["West"]
    assert found["sex"] == found["category:sex"] == ["M", "M", "M", "f"]
    assert "only by case or a period are merged: ward, sex\n" in read.notes
    assert read(stays_with(gene=["AA", "Aa"]), categorical_columns="gene")["category:gene"] == ["AA", "Aa"]


def test_stays_without_ids_are_numbered_in_order(tmp_path):
    n_rows = 1_500_000  # enough for several threads to read it
    (tmp_path / "stays.csv").write_text(
        "duration_hours,event\n" + "".join(f"{n + 1},0\n" for n in range(n_rows))
    )
    table = raw_tables(settings_for("custom", {"raw_dir": str(tmp_path), "max_horizon_hours": 240}))["stays"]
    with duckdb.connect(config={"preserve_insertion_order": False}) as con:
        with open_table(con, table, table.find()) as (rows, _):
            con.execute(f"create table stays as {rows}")
        assert con.sql("select count(*) from stays where stay_id::double = duration_hours").fetchall() == [
            (n_rows,)
        ]


@pytest.mark.parametrize("name", ["Patient Number", "id", "PatID", "subject", "uniquepid", "hadm_id"])
def test_a_repeated_person_must_be_named(read, name):
    assert "patient_id" not in read(stays_with(**{name: [1, 2, "NA", "NA"]}))
    content = stays_with(**{name: [1, 1, 2]}, x=[1, 2, 3])
    with pytest.raises(SurvhouseError, match=r"two splits.*patient_id"):
        read(content, static_columns="x")
    assert read(content, columns={"patient_id": name})["patient_id"] == ["1", "1", "2"]
    assert "patient_id" not in read(content, ignored_columns=name)


def test_start_stop_rows_are_refused(read):
    with pytest.raises(SurvhouseError, match=r"start-stop rows: tstart .*measurements"):
        read("id,tstart,tstop,event\n1,0,20,0\n1,20,50,1\n", columns={"duration_hours": "tstop"})
    assert read(stays_with(start=[0, 0]))["number:start"] == [0, 0]
    assert read(stays_with(entry=[1998, 2004]))["number:entry"] == [1998, 2004]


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


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns", "interval"])
def test_parquet_durations(read, tmp_path, unit):
    times = pa.array([timedelta(hours=5)], pa.duration("us" if unit == "interval" else unit))
    table = pa.table({"stay_id": [7], "hours": times, "waited": times})
    if unit == "interval":
        duckdb.from_arrow(table).to_parquet(str(tmp_path / "measurements.parquet"))
    else:
        pq.write_table(table, tmp_path / "measurements.parquet")
    assert read(file="measurements") == {"stay_id": ["7"], "hours": [18000], "number:waited": [5]}
    assert read.flags == {"hours_is_seconds"}


def test_partitions_are_columns(read, tmp_path):
    rows = {
        "stay_id": ["007", "008"],
        "hours": ["1", "Jane"],
        "feature": ["Na/K ratio", "HR"],
        "value": [3, 80],
    }
    pq.write_to_dataset(pa.table(rows)[:1], tmp_path / "measurements", partition_cols=["feature", "stay_id"])
    assert read(file="measurements") == {
        "stay_id": ["007"],
        "hours": [1],
        "feature": ["na/k_ratio"],
        "value": [3],
    }
    pq.write_to_dataset(pa.table(rows)[1:], tmp_path / "measurements", partition_cols=["feature", "stay_id"])
    with pytest.raises(SurvhouseError, match=r"measurements, row 1: hours holds text where"):
        read(file="measurements")


def test_parts_must_agree_on_zones(read, tmp_path):
    (tmp_path / "stays").mkdir()
    for zone in (None, "UTC"):
        start = pa.array([0], pa.timestamp("s", zone))
        pq.write_table(pa.table({"start_time": start}), tmp_path / f"stays/{zone}.parquet")
    with pytest.raises(SurvhouseError, match="start_time different units, or a zone"):
        read()


FRAME = pd.DataFrame({name.rpartition(":")[2]: cells for name, cells in EXPECTED.items()})


@pytest.mark.parametrize("kind", ["dta", "sav", "xpt"])
def test_files_of_statistics_programs(read, tmp_path, kind):
    path = tmp_path / f"stays.{kind}"
    if kind == "xpt":
        pyreadstat.write_xport(FRAME, path)
    else:
        labels = {"ward": {1: "Zoë", 2: "West"}, "event": {0: "alive", 1: "dead", 2: "home"}}
        coded = FRAME.assign(ward=[1, 2, 2], event=[1, 0, 2])
        getattr(pyreadstat, f"write_{kind}")(coded, path, variable_value_labels=labels)
    assert read() == read(decimal_mark=",") == EXPECTED
    with pytest.raises(SurvhouseError, match="is damaged"):
        read(path.read_bytes()[:50], path.name)


def test_a_workbook(read, tmp_path):
    with pd.ExcelWriter(tmp_path / "study.xlsx") as book:
        pd.DataFrame({"About": ["this study"]}).to_excel(book, sheet_name="Read me")
        FRAME.to_excel(book, sheet_name="Stays", index=False, startrow=2, startcol=1)
        times = [datetime(2150, 1, 2), datetime(2150, 1, 2, 6)]
        values = pd.DataFrame({"stay_id": 7, "time": times, "x": [1.234, "<1,5"]})
        values.to_excel(book, sheet_name="measurements", index=False)
    files = dict.fromkeys(["stays", "measurements"], "study.xlsx")
    assert read(files=files) == EXPECTED
    found = read(file="measurements", files=files, decimal_mark=",")
    assert found == {"stay_id": ["7", "7"], "time": times, "number:x": [1.234, 1.5]}
    with pytest.raises(SurvhouseError, match="is damaged"):
        read(b"PK", "stays.xlsx")


def test_feature_names_are_spelled_as_headers_are(read, monkeypatch):
    names = ["Heart Rate", "it's", " HEART\xa0 rate.", "Zoe\u0308\u200b", "."]
    content = "stay_id,hours,feature,value\n" + "".join(f"1,1,{name},1\n" for name in names)
    for first_cells in (4, 400):  # the names are found as the file is read, or before
        monkeypatch.setattr("survhouse.ingest.user_tables.FIRST_CELLS", first_cells)
        assert read(content, "measurements.csv")["feature"] == [
            "heart_rate",
            "it's",
            "heart_rate",
            "zoë",
            None,
        ]


def test_measurements(read):
    long = read("stay_id,time,feature,value\n12.0,2150-03-04,Na,140\n", "measurements.csv")
    assert long == {
        "stay_id": ["12"],
        "time": [datetime(2150, 3, 4, 23, 59, 59)],  # a date alone must not make a value known too soon
        "feature": ["na"],
        "value": [140],
    }
    offsets = read("stay_id,time,x\n1,3,80\n", "measurements.csv", columns={"measurements.hours": "time"})
    assert offsets == {"stay_id": ["1"], "hours": [3], "number:x": [80]}
    with pytest.raises(SurvhouseError, match="no column reslt"):
        read("stay_id,hours,feature,value\n1,2,Na,140\n", "measurements.csv", columns={"value": "reslt"})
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
    (tmp_path / "stays.csv").write_text(
        CLEAN.replace(",1,", ",Jane,").replace(",2,", ",Jane,"), encoding="utf-8"
    )
    assert "values of event: 0 (1), other (2)" in check("custom", tmp_path, {"max_horizon_hours": 240})[0]
    (tmp_path / "stays.csv").write_text(CLEAN.replace("010", "007"), encoding="utf-8")
    with pytest.raises(SurvhouseError, match="Duplicate stay ids"):
        check("custom", tmp_path, {"max_horizon_hours": 240})
