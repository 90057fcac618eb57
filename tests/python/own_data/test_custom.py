"""Whole builds of the target `custom`. Each costs seconds, so they share a warehouse's folder."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from handmade import read_by_duckdb_1
from survhouse.errors import SurvhouseError
from survhouse.pipeline import run
from survhouse.settings.project import PACKAGE_DIR
from survhouse.warehouse.build import build
from survhouse.warehouse.connection import connect

ODD = 'it\'s_"odd"_{{_1_}};--'
STAYS = """stay_id,patient_id,start_time,duration_hours,event,age,Lactate,split,"it's ""odd"" {{ 1 }};--"
01,a,2150-01-01 08:00:00,50,1,60,2,train,x
1,b,2150-01-01 08:00:00,300,1,95,900,train,y
2,c,2150-02-01 00:00:00,70,2.0,40,4,validation,x
3,d,2150-02-01 00:00:00,80,,50,pending,test,x
4,e,2150-02-01 00:00:00,90,1,12,1,train,x
5,f,2150-02-01 00:00:00,,1,70,1,train,x
"""
LONG = """stay_id,time,known_hours,feature,value
01,2150-01-01 08:10:00,,HR,80
01,2150-01-01 08:50:00,,HR,90
01,2150-01-01 11:00:00,,HR,100
01,2150-01-01 12:00:00,,HR,900
01,2150-01-02 07:00:00,24,Lactate,9
01,2150-01-02 07:00:00,23.9,Lactate,3
01,2150-01-02 06:00:00,,Lactate,8
01,2150-01-02 08:00:00,,HR,70
1,2150-01-01 13:00:00,,My\xa0 Score.,-900
1,2150-01-01 14:00:00,,Temperature,98.6
1,2150-01-01 15:00:00,,HR,refused
9,2150-01-01 08:00:00,,HR,60
"""
WIDE = {
    "visit": ["01"] * 7 + ["1"] * 3 + ["9"],
    "minute": [10, 50, 180, 240, 1380, 1380, 1440, 300, 360, 420, 9000],
    "known_hours": [None] * 4 + [24, 23.9] + [None] * 5,
    "HR": [80, 90, 100, 900, None, None, 70, None, None, None, 60],
    "lactate": [None] * 4 + [9, 3] + [None] * 5,
    "my score": [None] * 7 + [-900] + [None] * 3,
    "temperature": [None] * 8 + [98.6, None, None],
}
DIAGNOSES = "stay_id,icd_version,code,hours\n01,9,0389,-100\n01,9,038.9,-50\n01,10,I509,50\n9,10,I10,-5\n"
SETTINGS = {
    "max_horizon_hours": 240,
    "split_by": "files",
    "feature_names": {"HR": "heart_rate"},
    "stray_words": "missing",
    "cohort_filter": "lactate is null or lactate < 10",  # numbers, despite the stray word
    "min_age": 18,
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


def folder_of(folder, **tables):
    for name, content in tables.items():
        (folder / f"{name}.csv").write_text(content, encoding="utf-8")
    return folder


def plain_dbt(folder, settings):
    command = [sys.executable, "-m", "dbt.cli.main", "build", "--target", "custom"]
    command += ["--vars", json.dumps(settings), "--target-path", folder, "--log-path", folder]
    environment = os.environ | {"SURVHOUSE_HOME": str(folder)}
    return subprocess.run(command, cwd=PACKAGE_DIR, env=environment, capture_output=True, text=True)


def query(home, sql):
    with connect("custom", home) as con:
        return con.sql(f"{sql} order by all").fetchall()


@pytest.fixture(scope="module")
def long(home, tmp_path_factory):
    """The tensors of the long form, and its warehouse's tables."""
    raw = folder_of(tmp_path_factory.mktemp("long"), stays=STAYS, measurements=LONG, diagnoses=DIAGNOSES)
    tensors = run("custom", raw, raw / "out", SETTINGS, home=home)
    selections = {
        "labels": "stay_id, duration_hours, event",
        "cohort": "stay_id, split",
        "exclusions": "stay_id, reason",
        "windows": "stay_id, window_index, feature, round(value, 6)",
        "statics": "stay_id, feature, coalesce(value::varchar, category)",
        "diagnoses": "stay_id, code",
        "dropped_values": "feature, reason, n_values",
        "unplaced_rows": "file, n_rows, unknown_stay",
    }
    return tensors, {
        name: query(home, f"select {columns} from {name}") for name, columns in selections.items()
    }


def test_duckdb_1_reads_the_warehouse(long, home):
    assert "main.windows" in read_by_duckdb_1("custom", home)


def test_labels_and_cohort(long):
    tensors, tables = long
    assert tables["labels"] == [("01", 50, 1), ("1", 240, 0), ("2", 70, 2), ("3", 80, 0)]
    assert tables["cohort"] == [("01", "train"), ("1", "train"), ("2", "val"), ("3", "test")]
    assert tables["exclusions"] == [("4", "below_min_age"), ("5", "missing_start_or_end")]
    assert tensors.causes == {1: "cause 1", 2: "cause 2"}


def test_windows_hold_what_was_known_and_plausible(long):
    assert long[1]["windows"] == [
        ("01", 0, "heart_rate", 92.5),  # the mean of the hours' means, 85 and 100
        ("01", 5, "lactate", 3),
        ("1", 1, "my_score", -900),
        ("1", 1, "temperature", 37),
    ]
    assert long[1]["diagnoses"] == [("01", "9:0389")]


def test_every_dropped_value_is_counted(long):
    assert long[1]["dropped_values"] == [
        ("heart_rate", "not_a_number", 1),
        ("heart_rate", "out_of_range", 1),
        ("heart_rate", "unknown_stay", 1),
        ("lactate", "known_after_landmark", 1),
        ("lactate", "no_known_time", 1),
        ("lactate", "not_a_number", 1),
        ("lactate", "out_of_range", 1),
    ]
    assert long[1]["unplaced_rows"] == [("diagnoses", 4, 1), ("measurements", 12, 1)]


def test_static_features_keep_their_names(long):
    tensors, tables = long
    assert [row[1:] for row in tables["statics"] if row[0] == "01"] == [
        ("age", "60.0"),
        (ODD, "x"),
        ("lactate", "2.0"),
    ]
    kinds = [each["kind"] for each in tensors.manifest["features"] if each["name"].startswith("lactate")]
    assert kinds == ["dynamic", "static"]


def test_wide_parquet_with_offsets_gives_the_same_tensors(long, home, tmp_path):
    folder_of(tmp_path, stays=STAYS, diagnoses=DIAGNOSES)
    pd.DataFrame(WIDE).to_parquet(tmp_path / "flow.parquet")
    settings = {
        "files": {"measurements": "flow.parquet"},
        "columns": {"measurements.stay_id": "visit", "measurements.hours": "minute"},
        "offset_unit": "minutes",
    }
    wide = run("custom", tmp_path, tmp_path / "out", SETTINGS | settings, home=home)
    for name in ("x", "mask", "icd", "durations", "events"):
        np.testing.assert_array_equal(getattr(wide.train, name), getattr(long[0].train, name))
    windows = query(home, "select stay_id, window_index, feature, round(value, 6) from windows")
    assert windows == long[1]["windows"]  # `known_hours` is in hours, beside an offset in minutes
    assert ("unknown_stay", 1) in query(home, "select reason, n_values from dropped_values")


def test_names_give_units_and_a_result_that_cannot_be_placed_is_unknown(home, tmp_path):
    folder_of(
        tmp_path,
        stays="stay_id,los_days,event,start_time\n1,2,1,2150-01-01 00:00:00\n2,3,0,\n",
        measurements="stay_id,Day,known_time,x,y\n1,0.5,,1,\n1,1.5,,2,\n2,0.5,2150-06-01 00:00:00,,3\n",
    )
    columns = {"duration_hours": "los_days", "hours": "day"}
    build("custom", tmp_path, {"max_horizon_hours": 240, "columns": columns}, home=home)
    assert query(home, "select duration_hours from labels") == [(48,), (72,)]
    assert query(home, "select stay_id, hour, value from hourly") == [("1", 12, 1)]
    assert query(home, "select feature, reason from dropped_values") == [("y", "known_after_landmark")]


def test_plain_dbt_with_stays_alone(tmp_path):
    folder_of(
        tmp_path, stays="stay_id,days,event,x\n1,0.5,Died,1\n2,2,left,2\n3,0.25,it's over,3\n4,0.5,home,4\n"
    )
    settings = {
        "raw_dir": str(tmp_path),
        "max_horizon_hours": 20,  # before the landmark that measurements would bring
        "columns": {"duration_hours": "days"},
        "time_unit": "days",
        "causes": {"home": "discharge", "died": "death", "it's over": "death"},
        "censored_values": ["left"],
    }
    assert not plain_dbt(tmp_path, settings).returncode
    labels = query(tmp_path, "select stay_id, landmark_hours, duration_hours, event from labels")
    assert labels == [("1", 0, 12, 2), ("2", 0, 20, 0), ("3", 0, 6, 2), ("4", 0, 12, 1)]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"stays": STAYS.replace(",2.0,", ",9,")}, "In 1 of the stays.*a number.*causes"),
        ({"stays": "stay_id,duration_hours,event\n1,50,1\n2,60,2\n"}, "only 1 and 2.*censored_values"),
        ({"measurements": LONG.replace(":00,", ":00+10:00,")}, "Only one of stays and measurements .* zone"),
        ({"stays": STAYS.replace("stay_id", "case"), "measurements": LONG}, "stays has no column stay_id"),
        ({"measurements": LONG.replace("HR", "HRate")}, "feature_names names hr, but"),
        ({"diagnoses": "stay_id,code\n01,I509\n"}, "diagnoses has no time"),
        ({"measurements": "stay_id,hours,feature,value\n001,1,x,1\n"}, "No stay_id of measurements"),
        (
            {
                "measurements": "stay_id,hours,feature,value\n"
                + "".join(f"1,1,f{n},1\n" for n in range(10_001))
            },
            "over 10,000 features",
        ),
    ],
    ids=[
        "unknown event",
        "1 and 2",
        "zones",
        "no ids",
        "unmatched name",
        "undated diagnoses",
        "no stay matches",
        "too many features",
    ],
)
def test_refusals(home, tmp_path, tables, message):
    settings = (
        SETTINGS
        | {"split_by": "person", "cohort_filter": None}
        | ({} if "feature_names" in message else {"feature_names": {}})
    )
    with pytest.raises(SurvhouseError, match=message):
        build("custom", folder_of(tmp_path, **{"stays": STAYS, **tables}), settings, home=home)


@pytest.mark.parametrize("column", ["event", "x"])
def test_no_log_shows_a_cell(tmp_path, column):
    cells = {"event": "Jane Smith,1", "x": "0,Jane Smith"}[column]
    raw = folder_of(tmp_path, stays=f"stay_id,duration_hours,event,x\n1,5,1,2\n2,6,{cells}\n")
    ended = plain_dbt(tmp_path, {"raw_dir": str(raw), "max_horizon_hours": 20})
    said = (ended.stdout + ended.stderr + (tmp_path / "dbt.log").read_text(encoding="utf-8")).lower()
    assert ended.returncode and {"event": "holds a word", "x": "line 3: x holds text"}[column] in said
    assert "smith" not in said


def test_typed_durations_an_exit_and_our_names(home, tmp_path):
    hours = pd.to_timedelta([100, 100, 100], "h")
    stays = {"stay_id": [1, 2, 3], "days": hours, "icu_days": [2, 0.5, None], "event": ["Yes", "Yes", "no"]}
    pd.DataFrame(stays | {"GENDER": ["F", "M", "F"], "age": "60-69"}).to_parquet(tmp_path / "stays.parquet")
    values = {"stay_id": 1, "hours": pd.to_timedelta([5, 6], "h"), "feature": ["A b", "c"], "value": 80}
    pd.DataFrame(values).to_parquet(tmp_path / "measurements.parquet")
    folder_of(tmp_path, diagnoses="stay_id,code,hours,known_hours\n1,I10,-5,-4\n1,I50,-5,\n")
    columns = {"duration_hours": "days", "exit_hours": "icu_days", "sex": "GENDER"}
    settings = {"max_horizon_hours": 240, "columns": columns, "measurement_columns": "A b"}
    build("custom", tmp_path, settings, home=home)
    assert query(home, "select stay_id, duration_hours, event from labels") == [("1", 100, 1), ("3", 100, 0)]
    assert query(home, "select stay_id, reason from exclusions") == [("2", "left_before_landmark")]
    assert query(home, "select feature, hour from hourly") == [("a_b", 5)]
    assert query(home, "select distinct feature, category from statics") == [
        ("age_band", "60-69"),
        ("sex", "F"),
    ]
    assert query(home, "select code from diagnoses") == [("I10",)]


def test_support2_agrees_with_pandas(real_data, home, tmp_path):
    config = PACKAGE_DIR / "examples/support2.yml"
    tensors = run(
        "custom",
        real_data / "support2",
        tmp_path / "out",
        {"ignored_columns": "age"},
        config=config,
        home=home,
    )
    table = pd.read_csv(real_data / "support2/support2.csv.gz", index_col="sno").query("slos > 3")
    assert len(tensors.train) + len(tensors.val) + len(tensors.test) == len(table) == 8758

    rows = table.loc[tensors.train.stay_ids.astype(int)]
    np.testing.assert_array_equal(tensors.train.durations, np.minimum(rows.slos, 60) * 24)
    np.testing.assert_array_equal(tensors.train.events, np.where(rows.slos > 60, 0, 2 - rows.hospdead))
    names = [feature["name"] for feature in tensors.manifest["features"]]
    assert len({name.partition("=")[0] for name in names}) == 29
    assert "age" not in names
    scaled = (rows.alb - rows.alb.mean()) / rows.alb.std(ddof=0)
    np.testing.assert_allclose(tensors.train.x[:, 0, names.index("alb")], scaled.fillna(0), atol=1e-5)
