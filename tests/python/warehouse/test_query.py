import os
import pty
import subprocess
import sys

import duckdb
import pyarrow.parquet
import pytest

import survhouse
from handmade import command


@pytest.fixture
def home(tmp_path):
    with duckdb.connect(tmp_path / "eicu.duckdb") as con:
        con.execute("""create table cohort as select -1 as stay_id, '=1+1' as "@unit" """)
    return tmp_path


def test_rows_come_as_arrow_or_files(home):
    expected = [{"stay_id": -1, "@unit": "=1+1"}]
    assert survhouse.sql("eicu", "from cohort", home=home).to_pylist() == expected
    survhouse.sql("eicu", "from cohort", out=home / "rows.parquet", home=home)
    assert pyarrow.parquet.read_table(home / "rows.parquet").to_pylist() == expected
    survhouse.sql("eicu", "from cohort", out=home / "rows.csv", home=home)
    assert (home / "rows.csv").read_text() == "stay_id,'@unit\n-1,'=1+1\n"
    assert (home / "rows.csv").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "query", ["drop table cohort", "copy cohort to '{home}/copy.csv'", "attach '{home}/x'"]
)
def test_nothing_can_be_written(home, query):
    with pytest.raises(survhouse.SurvhouseError, match="read-only"):
        survhouse.sql("eicu", query.format(home=home), home=home)
    assert [path.name for path in home.iterdir()] == ["eicu.duckdb"]


def test_a_wrong_query_gets_no_traceback(home):
    result = command("survhouse", "sql", "eicu", "from cohorts", home=home)
    assert result.returncode == 1
    assert "cohorts does not exist" in result.stderr
    assert "Traceback" not in result.stderr


def test_the_prompt_survives_errors_and_holds_no_lock(home):
    keyboard, terminal = pty.openpty()
    environment = os.environ | {"SURVHOUSE_HOME": str(home), "PYTHONUNBUFFERED": "1"}
    arguments = [sys.executable, "-m", "survhouse", "sql", "eicu"]
    with subprocess.Popen(
        arguments, stdin=terminal, stdout=subprocess.PIPE, env=environment, text=True
    ) as prompt:
        assert "End each query" in prompt.stdout.readline()
        with duckdb.connect(home / "eicu.duckdb") as con:
            con.execute("create table added as select 40 as n")
        os.write(keyboard, b"from nowhere;\nselect n + 2\nfrom added;\nquit\n")
        assert " 42 " in prompt.communicate(timeout=60)[0]
    assert prompt.returncode == 0
