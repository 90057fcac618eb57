"""Open a built warehouse for reading."""

import json
import os
from pathlib import Path
from typing import Any

import duckdb

from survhouse.errors import SurvhouseError


def home_folder(home: str | Path | None = None) -> Path:
    """The folder of warehouses and caches."""
    return Path(home or os.environ.get("SURVHOUSE_HOME", "warehouse")).expanduser().resolve()


def connect(dataset: str, home: str | Path | None = None) -> duckdb.DuckDBPyConnection:
    """A read-only connection. Refuses a warehouse that is missing, being built or unfinished."""
    path = home_folder(home) / f"{dataset}.duckdb"
    if not path.is_file():
        raise SurvhouseError(f"There is no warehouse at {path}. Build it with `survhouse run {dataset}`.")
    con = duckdb.connect(path, read_only=True, config={"memory_limit": "2GB"})
    if con.sql("select is_complete from build").fetchall() != [(True,)]:
        con.close()
        raise SurvhouseError(f"The last build of {path} did not finish. Run it again.")
    return con


def read_settings(con: duckdb.DuckDBPyConnection) -> dict[str, Any]:
    """The SQL settings that the warehouse was built with."""
    rows = con.sql("select name, value from settings order by name").fetchall()
    return {name: json.loads(value) for name, value in rows}
