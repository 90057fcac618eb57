"""Parse each raw file into a shared table, once for each version of the file and of the query."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import duckdb

from survhouse.errors import SurvhouseError
from survhouse.ingest.files import RawTable, identity
from survhouse.ingest.parse import parse, require_unchanged
from survhouse.ingest.scan import no_rows
from survhouse.warehouse.lineage import Catalog, Record
from survhouse.warehouse.steps import Step, digest, distrust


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
    file = stored.file if stored and stored.file else _parse(con, step, table, source, version_of_file)
    sys.stderr.write("".join(f"{note}\n" for note in file["notes"]))
    # `--full-refresh` may find other rows in a file that looks the same.
    step.record.fingerprint = digest(step.record.fingerprint + file["sha256"])
    step.record.file = file
    parsed = f"select * from {step.shared_table}"
    _place(con, source, file["rows"] or parsed, step.showing(parsed))
    return "unchanged" if stored else "read"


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


def _parse(
    con: duckdb.DuckDBPyConnection, step: Step, table: RawTable, source: str, file: dict[str, Any]
) -> dict[str, Any]:
    distrust(con, step.relation)
    step.earlier = None
    verified = [each["sha256"] for each in parsed_files(con) if file.items() <= each.items()]
    with _transaction(con):
        statement = f"create or replace table {step.shared_table} as {step.sql}"
        file = parse(con, table, source, statement, verified[0] if verified and not step.is_forced else None)
        con.execute(f"comment on table {step.shared_table} is {Record('parsed', file=file).comment}")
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
