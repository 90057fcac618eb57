"""Make a warehouse of release 0.1.0 ready to be built again. All that is the user's stays in it."""

import sys
from pathlib import Path

import duckdb

STORAGE_VERSION = "v1.0.0"  # so that R, DBeaver and other clients of DuckDB 1 open the file
_ITS_TABLES = """
    (raw|stg)_(mimiciv|eicu|mcmed|custom|meds)__.+ | unplaced_rows | raw_files | settings
    | input_(stays|events|outcomes|measurements|attributes|diagnoses|reports)
    | int_(decisions|outcomes|attributes|codes|history|hourly|readings|statics) | cohort_filter
    | cohort | exclusions | labels | causes | hourly | windows | statics | diagnoses | reports | features
    | attrition | anomalies | dropped_values
"""


def is_of_first_release(con: duckdb.DuckDBPyConnection) -> bool:
    mark = "schema_name = 'main' and table_name = 'build' and column_name = 'is_complete'"
    return bool(con.execute(f"select 1 from duckdb_columns() where {mark}").fetchall())


def upgrade(con: duckdb.DuckDBPyConnection, path: Path) -> None:
    """Drop what a build makes, and copy the rest to a file in the older format. Closes `con`."""
    print(f"Upgrading {path}. Its raw files are read once more.", file=sys.stderr)
    for name, kind in con.execute(
        """
        select table_name, if(table_type = 'VIEW', 'view', 'table') from information_schema.tables
        where table_schema = 'main' and (regexp_full_match(table_name, ?) or table_comment like '{"source":%')
        """,
        ["".join(_ITS_TABLES.split())],
    ).fetchall():
        con.execute(f'drop {kind} main."{name}"')
    copy = Path(f"{path}.tmp") / "upgraded.duckdb"
    for leftover in copy.parent.glob(f"{copy.name}*"):
        leftover.unlink()
    try:
        place = str(copy).replace("'", "''")
        con.execute(f"attach '{place}' as upgraded (storage_version '{STORAGE_VERSION}')")
        con.execute(f'copy from database "{path.stem}" to upgraded; drop table upgraded.main.build')
        con.execute("detach upgraded; checkpoint")
    except (duckdb.ProgrammingError, duckdb.NotSupportedError):
        print("A table of yours needs DuckDB 2, so the file keeps that format.", file=sys.stderr)
        con.execute("drop table main.build").close()
        copy.unlink(missing_ok=True)
    else:
        con.close()
        copy.replace(path)
