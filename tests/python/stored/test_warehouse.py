"""A warehouse of release 0.1.0 is rebuilt in place. This one stands in for it, with its marks and names."""

import duckdb
import pytest

import survhouse
from handmade import read_by_duckdb_1, rows

ITS_OWN = """
    create table build as select true as is_complete;
    create table settings as select 'max_hours' as name, '3' as value;
    create table raw_mcmed__visits as select 1 as csn;
    comment on table raw_mcmed__visits is '{"source": "visits"}';
    create table concepts as select 'stale' as concept;
    create table int_readings as select 1 as stay_id;
    create table cohort as select 1 as stay_id;
    create view labels as from cohort;
"""
A_USERS = """
    create table notes as select 'kept' as note;
    create table state as select 'Ohio' as name;
    create view cohort_size as select count(*) from cohort;
    create macro twice(x) as 2 * x;
    create schema mine;
    create table mine.cohort as select 7 as stay_id;
"""


def test_what_is_the_users_survives(tmp_path):
    raw = survhouse.synth("mcmed", tmp_path / "raw", stays=60)
    with duckdb.connect(tmp_path / "mcmed.duckdb") as con:
        con.execute(ITS_OWN + A_USERS)
    with pytest.raises(survhouse.SurvhouseError, match=r'needs the name .*"state".*Rename yours'):
        survhouse.build("mcmed", raw, home=tmp_path)
    with duckdb.connect(tmp_path / "mcmed.duckdb") as con:
        con.execute("alter table state rename to my_state")
    tensors = survhouse.run("mcmed", raw, tmp_path / "out", home=tmp_path)
    size = len(tensors.train) + len(tensors.val) + len(tensors.test)
    kept = "select *, twice(2) from notes, my_state, cohort_size, mine.cohort"
    assert rows("mcmed", tmp_path, kept) == [("kept", "Ohio", size, 7, 4)]
    assert "main.notes" in read_by_duckdb_1("mcmed", tmp_path)
