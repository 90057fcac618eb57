"""Raw files written by hand, and ways to query what is built from them. All values are invented."""

import csv
import gzip
import os
import subprocess
import sys
from datetime import datetime, timedelta

from survhouse.settings.project import PACKAGE_DIR, source_of
from survhouse.warehouse.connection import connect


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
