"""Read-only SQL on a warehouse."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from survhouse.errors import SurvhouseError
from survhouse.overwriting import results_folder
from survhouse.spreadsheet import cell, guarded_in_sql
from survhouse.warehouse.connection import connect
from survhouse.warehouse.lineage import require_current

if TYPE_CHECKING:
    import pyarrow

# A read-only connection could still write other files, or load code.
_REFUSED = {"COPY", "COPY_DATABASE", "EXPORT", "ATTACH", "LOAD", "EXTENSION"}


def sql(
    dataset: str,
    query: str,
    *,
    out: str | Path | None = None,
    home: str | Path | None = None,
    study: str | None = None,
) -> "pyarrow.Table | None":
    """The query's rows as an Arrow table or, with `out`, written to that .csv or .parquet file."""
    with result_of(dataset, query, home, study) as result:
        if out is None:
            return result.to_arrow_table()
        _write(result, Path(out))
        return None


@contextmanager
def result_of(
    dataset: str, query: str, home: str | Path | None = None, study: str | None = None
) -> Iterator[duckdb.DuckDBPyRelation]:
    """The warehouse is open only inside the block, so an idle prompt never holds up a build."""
    with connect(dataset, home, study) as con:
        try:
            require_current(con)
        except SurvhouseError as error:  # only a warning: queries are how users find out why a build stopped
            print(f"warning: {error}", file=sys.stderr)
        try:
            if any(statement.type.name in _REFUSED for statement in con.extract_statements(query)):
                raise SurvhouseError("survhouse sql is read-only. To save a query's rows, use --out.")
            result = con.sql(query)
            if result is None:
                raise SurvhouseError("That statement returns no rows. End with a select.")
            yield result
        except duckdb.Error as error:
            raise SurvhouseError(str(error)) from None


def _write(result: duckdb.DuckDBPyRelation, out: Path) -> None:
    if out.suffix.lower() not in (".csv", ".parquet"):
        raise SurvhouseError(f"Cannot write {out}: end its name with .csv or .parquet.")
    with results_folder(out.parent, "sql", [out.name], keep_earlier=True, wait_seconds=60) as stage:
        if out.suffix.lower() == ".parquet":
            result.write_parquet(str(stage / out.name))
        else:
            _spreadsheet_safe(result).write_csv(str(stage / out.name))


def _spreadsheet_safe(result: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    columns = [
        duckdb.SQLExpression(
            guarded_in_sql(f"#{position}") if kind.id in ("varchar", "enum") else f"#{position}"
        ).alias(cell(name))
        for position, (name, kind) in enumerate(zip(result.columns, result.types, strict=True), start=1)
    ]
    return result.select(*columns)
