"""Open a raw file of any kind as a query."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from survhouse.raw.files import RawTable, is_parquet
from survhouse.raw.header import header_of, lines_of, open_text
from survhouse.raw.scan import rows_explained, scan
from survhouse.raw.sheet import Sheet

# A larger file was written by a program, and is read where it lies.
HAND_EDITED_BYTES = 10_000_000


@contextmanager
def open_source(
    con: duckdb.DuckDBPyConnection, table: RawTable, path: Path, limit: int | None = None
) -> Iterator[tuple[str, list[str]]]:
    """A `select` to run inside the block, which explains any bad row, and notes for the user."""
    first = f" limit {limit}" if limit else ""
    if not table.is_sheet:
        with rows_explained(path):
            yield scan(table, path) + first, []
        return
    header = header_of(table, path)
    with _readable(table, path) as readable, rows_explained(path, "Correct it, and save the file again."):
        sheet = Sheet(con, table, path, header, readable, first)
        with sheet.cells_explained():
            yield sheet.query()


@contextmanager
def _readable(table: RawTable, path: Path) -> Iterator[Path]:
    """DuckDB needs UTF-8, one kind of line end and no line of spaces. A private copy has those."""
    if is_parquet(path) or (path.stat().st_size > HAND_EDITED_BYTES and not table.options.get("encoding")):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "sheet.csv"
        with open_text(table, path, "strict") as file, copy.open("w", encoding="utf-8") as out:
            out.writelines("\n" if line.isspace() else line for line in lines_of(file))
        yield copy
