"""What is refused before Spark starts."""

import duckdb
import pytest

import survhouse
from survhouse import SurvhouseError
from survhouse.spark.layer import write_layer


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "flink"}, "Choose duckdb or spark"),
        ({"inputs": "lake"}, "Add --engine spark"),
        ({"engine": "spark", "inputs": "lake", "raw": "raw"}, "not both"),
    ],
)
def test_options_that_do_not_fit(tmp_path, options, message):
    with pytest.raises(SurvhouseError, match=message):
        survhouse.run("eicu", out=tmp_path, home=tmp_path, **options)


def test_without_spark_the_install_command_is_given(tmp_path, monkeypatch):
    monkeypatch.setattr("survhouse.errors.find_spec", lambda name: None)
    with pytest.raises(SurvhouseError, match=r"pip install '\.\[spark\]'"):
        survhouse.run("eicu", "raw", tmp_path, engine="spark", home=tmp_path)


def test_without_java_the_install_command_is_given(tmp_path, monkeypatch):
    monkeypatch.setattr("survhouse.errors.find_spec", lambda name: name)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(SurvhouseError, match="apt install openjdk-17"):
        survhouse.run("eicu", "raw", tmp_path, engine="spark", home=tmp_path)


def test_a_layer_that_the_user_made_is_not_overwritten(tmp_path):
    (tmp_path / "input_stays.parquet").write_text("theirs")
    con = duckdb.connect().execute("create table input_stays as select 1 as stay_id")
    with pytest.raises(SurvhouseError, match="did not write"):
        write_layer(con, tmp_path)
    assert (tmp_path / "input_stays.parquet").read_text() == "theirs"
