"""Spark, in local mode on loopback, against DuckDB on the same data."""

import json
import shutil
import subprocess
import sys

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import survhouse
from handmade import command, rows
from survhouse import SurvhouseError
from survhouse.new_study import init
from survhouse.spark.build import build_on_spark

pytest.importorskip("dbt.adapters.spark", reason="the extra `spark` is not installed")
pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Java is not installed")

TABLES = [
    *("cohort", "exclusions", "labels", "windows", "statics", "diagnoses", "reports"),
    *("attrition", "anomalies", "dropped_values", "features", "causes", "settings", "raw_files"),
]
START_JAVA = """
import sys
from pyspark.java_gateway import launch_gateway
gateway = launch_gateway()
print(gateway.gateway_parameters.port, gateway.gateway_parameters.auth_token, flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module", autouse=True)
def one_java():
    """Each build gets its own Spark session in one JVM, since warming Java up is most of the cost."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        # On so few rows, generating code and planning again cost more than they save.
        off = ("codegen.wholeStage", "adaptive.enabled", "constraintPropagation.enabled")
        options = " ".join(f"--conf spark.sql.{name}=false" for name in off)
        patch.setenv("PYSPARK_SUBMIT_ARGS", f"--driver-memory 4g {options} pyspark-shell")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", START_JAVA], text=True, **pipes) as java:
            port, secret = java.stdout.readline().split()
            patch.setenv("PYSPARK_GATEWAY_PORT", port)
            patch.setenv("PYSPARK_GATEWAY_SECRET", secret)
            yield


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """One for all tests, so that dbt parses the project once per target."""
    return tmp_path_factory.mktemp("engines") / "home"


def tables_of(dataset, home):
    found = {table: rows(dataset, home, f"from {table} order by all") for table in TABLES}
    return found | {"settings": [row[:2] for row in found["settings"]]}  # a layer needs no raw_dir given


def close_to(value):
    return pytest.approx(value, rel=0, abs=1e-6) if isinstance(value, float) else value


def assert_same(found, expected):
    assert all(expected[table] for table in ("cohort", "exclusions", "labels", "windows"))
    for table in TABLES:
        assert_same_rows(found[table], expected[table], table)


def assert_same_rows(found, expected, table):
    assert len(found) == len(expected), table
    for ours, theirs in zip(found, expected, strict=True):
        assert ours == theirs or ours == tuple(map(close_to, theirs)), table


def as_of_format_1(layer):
    """Release 0.1.0 wrote no input_readings."""
    (layer / "input_readings.parquet").unlink()
    origin = json.loads(pq.ParquetFile(layer / "input_origin.parquet").read()["origin"][0].as_py())
    pq.write_table(
        pa.table({"origin": [json.dumps(origin | {"format_version": 1})]}), layer / "input_origin.parquet"
    )


def compare(dataset, raw, settings, home, layer):
    survhouse.build(dataset, raw, settings, home=home)
    expected = tables_of(dataset, home)
    survhouse.inputs(dataset, layer, home=home)
    if dataset == "mimiciv":
        as_of_format_1(layer)
    (home / f"{dataset}.duckdb").unlink()
    build_on_spark(dataset, None, settings, inputs=layer, home=home)
    assert_same(tables_of(dataset, home), expected)
    return expected


def test_mimiciv_demo_with_treatments_and_scores(real_data, home, tmp_path):
    settings = {"landmark_hours": [12, 36], "lookback_hours": 6, "split_by": "year_group"}
    settings |= {"treatments": True, "scores": True, "outcome": "extubation"}
    settings["cohort_filter"] = "coalesce(mean_heart_rate, 0) < 110 and max_sofa > 1"
    raw = real_data / "mimic-iv-demo-more"
    survhouse.build("mimiciv", raw, settings, home=home)
    expected = rows("mimiciv", home, "from int_clinical_state order by stay_id, hour")
    compare("mimiciv", raw, settings, home, tmp_path / "it's a [layer] {1,2}")

    # `state` stays on Spark, as a view of this table.
    files = [str(path) for path in (home / "spark").glob("*mimiciv*.db/int_clinical_state/*.parquet")]
    assert len(expected) > 10_000
    assert_same_rows(duckdb.read_parquet(files).order("stay_id, hour").fetchall(), expected, "state")


def test_eicu_demo_readmissions_in_pieces(real_data, home, tmp_path, monkeypatch):
    monkeypatch.setenv("SURVHOUSE_FETCH_ROWS", "5000")
    tables = compare("eicu", real_data / "eicu-demo", {"outcome": "icu_readmission"}, home, tmp_path)
    assert {event for *_, event in tables["labels"]} == {0, 1, 2, 3}
    assert len(tables["windows"]) > 10_000


def test_synthetic_mcmed_keeps_its_own_defaults(home, tmp_path):
    raw = survhouse.synth("mcmed", tmp_path / "raw", stays=300)
    settings = {"radiology": True, "unmapped_features": True, "features": ["heart_rate", "sbp", "sodium"]}
    tables = compare("mcmed", raw, settings, home, tmp_path / "layer")
    assert ("outcome", '"disposition"') in tables["settings"]
    assert tables["reports"]


@pytest.fixture(scope="module")
def own_tables(tmp_path_factory):
    """Invented stays, with text that each engine quotes in its own way, and values at the edges."""
    folder, random = tmp_path_factory.mktemp("own"), np.random.default_rng(0)
    wards = ["O'Neil", "a\\b", "${spark.master} 100%", "Süd"]
    stays = [
        f"{stay:03},p{stay // 2},{random.uniform(1, 90):.1f},{stay % 3},"
        f"{20 + stay},{wards[stay % 4]},{stay % 7}"
        for stay in range(80)
    ]
    values = [
        f"{stay:03},{random.uniform(-2, 30):.2f},{feature},{random.normal(mean, mean / 7)}"
        for stay in range(81)
        for feature, mean in [("heart_rate", 80), ("temperature", 98), ("tiny", 1e-4), ("large", 1e7)] * 9
    ]
    header = "stay_id,patient_id,duration_hours,event,age,ward,pain-score"
    (folder / "stays.csv").write_text("\n".join([header, *stays]), encoding="utf-8")
    (folder / "measurements.csv").write_text(
        "\n".join(["stay_id,hours,feature,value", *values, "001,1,tiny,"])
    )
    return folder


@pytest.fixture(scope="module")
def own_run(own_tables, home, tmp_path_factory):
    """`run custom` on each engine, in one warehouse."""
    out = tmp_path_factory.mktemp("tensors")
    settings = {
        "max_horizon_hours": 72,
        "causes": "{1: 'a\\n ${spark.master}', 2: \"it's 100%\"}",
        "cohort_filter": "\"pain-score\" < 6 and ward != 'O''Neil'",
    }
    options = [f"--set={name}={value}" for name, value in settings.items()]
    tables = {}
    for engine in ("duckdb", "spark"):
        arguments = ("--raw", own_tables, "--out", out / engine, "--engine", engine, *options)
        done = command("survhouse", "run", "custom", *arguments, home=home)
        assert done.returncode == 0, done.stderr
        tables[engine] = tables_of("custom", home)
    return out, tables


def test_custom_gives_the_same_tensors(own_run):
    out, tables = own_run
    assert_same(tables["spark"], tables["duckdb"])
    assert tables["spark"]["causes"] == [(1, "a\\n ${spark.master}"), (2, "it's 100%")]
    arrays = sorted(path.name for path in (out / "duckdb").glob("*.npy"))
    assert "x_train_custom.npy" in arrays
    for name in arrays:
        ours, theirs = np.load(out / "spark" / name), np.load(out / "duckdb" / name)
        if ours.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-6)
        else:
            np.testing.assert_array_equal(ours, theirs)


def test_a_study_on_a_layer_of_your_own(own_run, home, tmp_path, monkeypatch):
    """Such a layer has no record of its origin, and need have no input_readings."""
    ours = shutil.ignore_patterns("input_origin.*", "input_readings.*", ".*")
    layer = shutil.copytree(home / "spark/custom_inputs", tmp_path / "layer", ignore=ours)
    monkeypatch.chdir(study := init(tmp_path / "frail"))
    (study / "seeds/mine.csv").write_text("stay_id,frailty,note\n011,2.5,it's\n012,,\n")
    (study / "seeds/mine.yml").write_text("seeds: [{name: mine, config: {column_types: {stay_id: string}}}]")
    with (study / "dbt_project.yml").open("a") as file:
        file.write("vars: {stay_columns: mine}\n")
    settings = {"max_horizon_hours": 72, "landmark_hours": 1, "icd": False}
    build_on_spark("custom", None, settings, inputs=layer, home=tmp_path / "home")
    own = "select stay_id, value, category from statics where feature in ('frailty', 'note') order by feature"
    assert rows("custom", tmp_path / "home", own) == [("011", 2.5, None), ("011", None, "it's")]
    assert rows("custom", tmp_path / "home", "select count(*) > 0, current_schema() from windows") == [
        (True, "frail")
    ]


def test_no_earlier_model_outlives_a_fetch(own_run, home, tmp_path):
    names = {name for (name,) in rows("custom", home, "show tables")}
    assert "raw_custom__measurements" in names
    assert not {"hourly", "int_readings", "input_stays"} & names
    with pytest.raises(SurvhouseError, match="only Spark's results"):
        survhouse.inputs("custom", tmp_path, home=home)


def test_spark_tables_are_private(own_run, home):
    files = list((home / "spark").glob("*.db/*/*.parquet"))
    assert files
    assert all(file.stat().st_mode & 0o077 == 0 for file in files)


def test_results_from_spark_are_out_of_date_after_other_staging(own_run, own_tables, home, tmp_path):
    shutil.copy(home / "custom.duckdb", tmp_path)
    survhouse.build("custom", own_tables, {"max_horizon_hours": 50}, home=tmp_path, staging_only=True)
    with pytest.raises(SurvhouseError, match="cohort is out of date"):
        survhouse.export("custom", tmp_path / "out", home=tmp_path)


@pytest.mark.parametrize(
    ("settings", "table", "change", "message"),
    [
        ({"icd": True}, "stays", "select *", "Setting icd is true, but this input layer was not staged"),
        (
            {},
            "stays",
            "select * replace (now() as end_seconds)",
            "end_seconds is timestamp, but must be bigint",
        ),
        ({}, "stays", "from stays union all select *", r"^Duplicate stay ids: 80 rows .* one of each\.$"),
    ],
)
def test_a_faulty_layer_is_explained_and_loses_nothing(
    own_run, home, tmp_path, settings, table, change, message
):
    original = home / "spark/custom_inputs"
    layer = shutil.copytree(original, tmp_path / "layer")
    name = f"input_{table}.parquet"
    duckdb.read_parquet(str(original / name)).query(table, f"{change} from {table}").write_parquet(
        str(layer / name)
    )
    with pytest.raises(SurvhouseError, match=message):
        build_on_spark("custom", None, {"max_horizon_hours": 72, **settings}, inputs=layer, home=home)
    assert tables_of("custom", home) == own_run[1]["spark"]
