"""Raw files written by hand, and ways to query what is built from them. All values are invented."""

import csv
import gzip
import os
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from survhouse.settings.project import PACKAGE_DIR, source_of
from survhouse.warehouse.connection import connect, warehouse_path

READ_EVERYTHING = """
import sys, duckdb
assert duckdb.__version__.startswith("1.4."), duckdb.__version__
con = duckdb.connect(sys.argv[1], read_only=True)
for schema, name in con.sql("select table_schema, table_name from information_schema.tables").fetchall():
    print(f"{schema}.{name}", flush=True)
    con.sql(f'select count(columns(*)) from "{schema}"."{name}"').fetchall()
"""


def write_raw(folder, dataset, tables):
    """A file for each of the data set's tables. Rows are dicts; what they leave out is empty."""
    folder.mkdir(parents=True, exist_ok=True)
    for table in source_of(dataset)["tables"]:
        if table["name"].startswith("split_"):
            continue
        # Reversed, and with a stranger, because columns are bound by name.
        header = ["not_ours", *(column["name"] for column in reversed(table["columns"]))]
        with gzip.open(folder / f"{table['name']}.csv.gz", "wt", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, header)
            writer.writeheader()
            writer.writerows(tables.get(table["name"], []))
    return folder


def clock(start, shape="%Y-%m-%d %H:%M:%S"):
    """A function from hours after `start` to the time as a file spells it."""
    origin = datetime.fromisoformat(start)
    return lambda hours: None if hours is None else (origin + timedelta(hours=hours)).strftime(shape)


def rows(dataset, home, query):
    with connect(dataset, home) as con:
        return con.sql(query).fetchall()


def read_by_duckdb_1(dataset, home):
    """Have DuckDB 1.4, as in R or DBeaver, read every table and view. Returns their names."""
    if not (folder := Path(sys.prefix, "duckdb1")).is_dir():
        pytest.skip("`make test` has not installed DuckDB 1.4")
    read = [sys.executable, "-c", READ_EVERYTHING, warehouse_path(dataset, home)]
    done = subprocess.run(read, env={"PYTHONPATH": str(folder)}, capture_output=True, text=True)
    assert done.returncode == 0, f"{done.stdout.split()[-1:]}: {done.stderr}"
    return done.stdout.split()


def command(*arguments, home, **environment):
    """Run one of the installed commands as a user would, from the root of the project."""
    return subprocess.run(
        [sys.executable, "-m", *map(str, arguments)],
        cwd=PACKAGE_DIR,
        env=os.environ | {"SURVHOUSE_HOME": str(home), **environment},
        capture_output=True,
        text=True,
    )


def dbt(*arguments, home, **environment):
    scratch = {"DBT_TARGET_PATH": f"{home}-target", "DBT_LOG_PATH": f"{home}-target"}
    return command("dbt.cli.main", *arguments, home=home, **scratch, **environment)
