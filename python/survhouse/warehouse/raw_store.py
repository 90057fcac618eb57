"""Parse each raw file into a shared table, once for each version of the file and of the query."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb

from survhouse.errors import SurvhouseError
from survhouse.ingest.files import RawTable, identity, parts
from survhouse.ingest.integrity import checksum
from survhouse.ingest.parse import parse, require_unchanged
from survhouse.ingest.scan import no_rows
from survhouse.warehouse.lineage import Catalog, Record
from survhouse.warehouse.steps import Step, digest, distrust

ALWAYS_HASHED_BYTES = 30_000_000


def read_once(con: duckdb.DuckDBPyConnection, step: Step, table: RawTable, source: str) -> str:
    """Build a step whose SQL selects from `source`, which becomes a view of the file. Says what was done."""
    step.content = step.content.replace(source, table.name)
    if not table.is_read:
        step.depend_on("no file")
        step.record.shared = (step.earlier or Record()).shared  # a later build may want it again
        _place(con, source, no_rows(table), step.showing(step.sql))
        return "not needed"

    version_of_file = identity(table.find())
    reading = [version("survhouse"), table.columns, table.column_meta, table.meta, table.options]
    step.depend_on(f"{version_of_file}{reading}")
    stored = None if step.has_work else step.catalog.record(step.shared_table)
    touched = _last_touched(table.find())
    kept = stored.file if stored and stored.file and _is_unedited(stored.file, touched) else None
    file = (
        kept | {"touched_ns": touched} if kept else _parse(con, step, table, source, version_of_file, touched)
    )
    if kept and kept != file:
        _record(con, step, file)
    sys.stderr.write("".join(f"{note}\n" for note in file["notes"]))
    # `--full-refresh` may find other rows in a file that looks the same.
    step.record.fingerprint = digest(step.record.fingerprint + file["sha256"])
    step.record.file = file
    parsed = f"select * from {step.shared_table}"
    _place(con, source, file["rows"] or parsed, step.showing(parsed))
    return "unchanged" if kept else "read"


def parsed_files(con: duckdb.DuckDBPyConnection) -> list[dict[str, Any]]:
    return [record.file for record in Catalog(con).records().values() if record.file]


def require_all_unchanged(con: duckdb.DuckDBPyConnection, files: Mapping[str, dict[str, Any]]) -> None:
    """A file that was replaced after its turn may no longer agree with those read later."""
    for view, file in files.items():
        try:
            require_unchanged(file)
        except SurvhouseError:
            distrust(con, view)
            raise


def _last_touched(path: Path) -> int:
    """No program can set the inode's change time, but `chmod` moves it too."""
    return max(part.stat().st_ctime_ns for part in parts(path) or [path])


def _is_unedited(file: Mapping[str, Any], touched: int) -> bool:
    """An edit can keep a file's size and time. A large file is hashed only if something has touched it."""
    is_untouched = file["bytes"] > ALWAYS_HASHED_BYTES and file.get("touched_ns") == touched
    return is_untouched or checksum(Path(file["path"])) == file["sha256"]


def _record(con: duckdb.DuckDBPyConnection, step: Step, file: dict[str, Any]) -> None:
    con.execute(f"comment on table {step.shared_table} is {Record('parsed', file=file).comment}")


def _parse(
    con: duckdb.DuckDBPyConnection,
    step: Step,
    table: RawTable,
    source: str,
    file: dict[str, Any],
    touched: int,
) -> dict[str, Any]:
    distrust(con, step.relation)
    step.earlier = None
    same = (each for each in parsed_files(con) if file.items() <= each.items() and not step.is_forced)
    sha256 = next((each["sha256"] for each in islice(same, 1) if _is_unedited(each, touched)), None)
    with _transaction(con):
        statement = f"create or replace table {step.shared_table} as {step.sql}"
        file = parse(con, table, source, statement, sha256) | {"touched_ns": touched}
        _record(con, step, file)
    return file


def _place(con: duckdb.DuckDBPyConnection, source: str, rows: str, statements: list[str]) -> None:
    if statements:
        with _transaction(con):
            con.execute(";".join([f"create or replace view {source} as {rows}", *statements]))


@contextmanager
def _transaction(con: duckdb.DuckDBPyConnection) -> Iterator[None]:
    con.begin()
    try:
        yield
    except BaseException:
        con.rollback()
        raise
    con.commit()
