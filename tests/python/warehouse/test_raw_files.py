"""Files as they are shipped, saved again or damaged."""

import gzip

import duckdb
import pytest

import survhouse
from handmade import command, write_raw
from survhouse.ingest.files import raw_tables, settings_for
from survhouse.ingest.parse import parse

HEADER = "CSN,Source,Measure,Value,Time"
ROWS = ["1,Chart,HR,80,2290-03-04T05:06:07Z", '2,Chart,"H,""R",5.6,2290-03-04T05:06:07Z']
CLEAN = "\n".join([HEADER, *ROWS, ""])


def parsed(folder):
    table = raw_tables(settings_for("mcmed", {"raw_dir": str(folder)}))["numerics"]
    with duckdb.connect() as con:
        parse(con, table, "numerics", "create table result as from numerics where csn is not null")
        return con.sql("select csn, measure, value, time::text from result order by 1").fetchall()


def saved(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if name.lower().endswith(".gz") else text.encode())
    return path


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("numerics.csv", CLEAN),
        ("data/NUMERICS.CSV.GZ", CLEAN),
        ("numerics.csv", CLEAN.replace(HEADER, HEADER.lower())),
        ("numerics.csv", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("numerics.csv", "Monitor export\n\n" + CLEAN),
        ("numerics.csv", CLEAN + "\n,,,,\n"),
        ("numerics.csv", CLEAN.replace(",", ";").replace("H;", "H,")),
        ("numerics.csv", CLEAN.replace(",", "\t").replace("H\t", "H,")),
    ],
)
def test_every_form_gives_the_same_rows(tmp_path, name, text):
    saved(tmp_path, name, text)
    assert parsed(tmp_path) == [(1, "HR", 80, "2290-03-04 05:06:07"), (2, 'H,"R', 5.6, "2290-03-04 05:06:07")]


def test_nothing_is_guessed_from_the_first_rows(tmp_path):
    saved(tmp_path, "numerics.csv", "\n".join([HEADER, *[ROWS[0]] * 50_000, ROWS[1]]))
    assert parsed(tmp_path)[-1][1:3] == ('H,"R', 5.6)


def test_a_header_alone_is_valid_and_a_gzip_wins(tmp_path):
    saved(tmp_path, "numerics.csv", CLEAN)
    saved(tmp_path, "numerics.csv.gz", HEADER)
    assert parsed(tmp_path) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (CLEAN.replace("Value", "Val"), "has no column value"),
        (CLEAN.replace("Time", "Time,value"), "two columns named value"),
        (CLEAN + "31415,Chart\n", "line 4: the row has too few fields"),
        (CLEAN + "31415,Chart,HR,80,2290-03-04,x\n", "line 4: the row has too many fields"),
        (CLEAN + "31415,Chart,HR,high,2290-03-04\n", "line 4: value is not a number"),
        (CLEAN + "31415,Chart,HR,80,03/04/2290\n", "line 4: time is not a time"),
        (CLEAN + '31415,"Chart,HR,80,2290-03-04\n', "line 4: a quote is not closed"),
    ],
)
def test_a_bad_file_is_named_without_quoting_its_row(tmp_path, text, message):
    saved(tmp_path, "numerics.csv", text)
    with pytest.raises(survhouse.SurvhouseError, match=f"numerics.csv.*{message}") as error:
        parsed(tmp_path)
    assert "31415" not in str(error.value)


def test_two_files_of_one_name_are_ambiguous(tmp_path):
    saved(tmp_path, "old/numerics.csv", CLEAN)
    saved(tmp_path, "new/numerics.csv", CLEAN)
    with pytest.raises(survhouse.SurvhouseError, match=r"Both .*new.* and .*old"):
        parsed(tmp_path)


def test_check_names_every_fault_at_once(tmp_path):
    raw = write_raw(tmp_path / "raw", "mcmed", {})
    assert len(survhouse.check("mcmed", raw)) == 4
    (raw / "pmh.csv.gz").unlink()
    numerics = saved(raw, "numerics.csv.gz", CLEAN * 50)
    numerics.write_bytes(numerics.read_bytes()[:-20])
    result = command("survhouse", "check", "mcmed", "--raw", raw, home=tmp_path)
    assert result.returncode == 1
    assert "numerics.csv.gz is cut off" in result.stderr
    assert "No pmh.csv" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_duplicate_stay_stops_the_build_and_the_export(tmp_path):
    raw = write_raw(tmp_path / "raw", "mcmed", {"visits": [{"MRN": 1, "CSN": 31415}] * 2})
    result = command("survhouse", "run", "mcmed", "--raw", raw, "--out", tmp_path / "out", home=tmp_path)
    assert result.returncode == 1
    assert "error: Duplicate stay ids: 1 rows repeat a stay. Look in visits" in result.stderr
    assert "31415" not in result.stderr
    with pytest.raises(survhouse.SurvhouseError, match="Duplicate stay ids"):
        survhouse.export("mcmed", tmp_path / "out", home=tmp_path)
