"""The query that reads a raw file: columns bound by header, types declared, nothing guessed."""

import glob
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import duckdb

from survhouse.errors import SurvhouseError
from survhouse.ingest.files import RawTable, is_parquet, parts
from survhouse.ingest.header import MAX_LINE_BYTES, Header, header_of
from survhouse.ingest.integrity import is_gzip

EXPECTED = {
    "TIMESTAMP": "a time written like 2150-03-04 05:06:07",
    "DATE": "a date written like 2150-03-04",
    "BOOLEAN": "0 or 1",
}


@contextmanager
def published_rows(con: duckdb.DuckDBPyConnection, table: RawTable, path: Path) -> Iterator[str]:
    """A `select` of a published file. Run it in the block, which explains bad rows."""
    with rows_explained(path):
        try:
            yield _scan(table, path, as_text={"timestamp"})  # so that only the rows kept pay for their times
        except duckdb.ConversionException:
            with con.cursor() as again:  # only the CSV reader's own conversions know the line
                again.execute(f"select count(columns(*)) from ({_scan(table, path)})").fetchall()
            raise


def _scan(table: RawTable, path: Path, as_text: Collection[str] = ()) -> str:
    """A `select` of the table's declared columns. An optional one that the file lacks is null."""
    header = header_of(table, path)
    if is_parquet(path):
        rows = _parquet_rows(path)
        cells = {name: identifier(header.parquet.names[position]) for name, position in header.bound.items()}
    else:
        declared = {position: name for name, position in header.bound.items()}
        names = [declared.get(position, f"unused_{position}") for position in range(len(header.names))]
        kinds = {name: kind for name, kind in table.columns.items() if kind not in as_text}
        rows = csv_rows(path, header, {name: kinds.get(name, "varchar") for name in names})
        cells = {name: identifier(name) for name in header.bound}
    columns = (
        f'cast({cells.get(name, "null")} as {kind}) as "{name}"' for name, kind in table.columns.items()
    )
    return f"select {', '.join(columns)} from {rows}"


def no_rows(table: RawTable) -> str:
    """What stands for a file that is not read. Undeclared columns come as at least one of each kind."""
    columns = dict(table.columns)
    if "others" in table.meta:
        columns |= {"number:": "double", "category:": "varchar"}
    if table.is_sheet:
        elapsed = [name for name, meta in table.column_meta.items() if meta.get("is_elapsed")]
        columns |= dict.fromkeys(["has_zones", *(f"{name}_is_seconds" for name in elapsed)], "boolean")
    nulls = (f"null::{kind} as {identifier(name)}" for name, kind in columns.items())
    return f"select {', '.join(nulls)} limit 0"


def csv_rows(path: Path, header: Header, columns: Mapping[str, str]) -> str:
    # Small buffers let one core parse while the other inflates.
    return f"""read_csv(
        {literal(glob.escape(str(path)))}, columns = {columns}, skip = {header.skipped}, header = false,
        delim = '{header.separator}', quote = '"', escape = '"', auto_detect = false,
        hive_partitioning = false, compression = '{"gzip" if is_gzip(path) else "none"}',
        max_line_size = {MAX_LINE_BYTES}, buffer_size = {2 * MAX_LINE_BYTES}
    )"""


def parquet_cells(path: Path, header: Header) -> str:
    """A relation of the columns c0, c1 and so on, with partitions as text and durations as seconds."""
    cells = {name: identifier(name) for name in header.parquet.names}
    cells |= {name: f"{cells[name]} / {ticks}" for name, ticks in header.parquet.ticks_per_second.items()}
    cells |= {name: f"epoch({cells[name]})" for name in header.parquet.intervals & cells.keys()}
    columns = (f"{cell} as c{position}" for position, cell in enumerate(cells.values()))
    return f"(select {', '.join(columns)} from {_parquet_rows(path, header.parquet.is_partitioned)})"


def _parquet_rows(path: Path, is_partitioned: bool = False) -> str:
    files = ", ".join(literal(glob.escape(str(part))) for part in parts(path))
    partitions = f"hive_partitioning = {is_partitioned}, hive_types_autocast = false"
    return f"read_parquet([{files}], union_by_name = true, {partitions})"


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def rows_explained(path: Path, remedy: str = "Correct it, or download the file again.") -> Iterator[None]:
    """Reword DuckDB's errors about a file's content, which quote the patient's row."""
    try:
        yield
    except (duckdb.ConversionException, duckdb.InvalidInputException) as error:
        if is_parquet(path):
            raise SurvhouseError(f"{path} is damaged, or a column has the wrong type. {remedy}") from None
        raise SurvhouseError(f"{path}{_fault(str(error))} {remedy}") from None
    except duckdb.Error as error:
        if not is_parquet(path) or type(error) not in (duckdb.Error, duckdb.IOException):
            raise
        raise SurvhouseError(f"{path} could not be read. Check the disk, and copy it again.") from None


def _fault(message: str) -> str:
    line = re.search(r"CSV Error on Line: (\d+)", message)
    place = f", line {line[1]}:" if line else ":"
    if cast := re.search(r'converting column "(\w+)".*to \'(\w+)\'', message, re.DOTALL):
        return f"{place} {cast[1]} is not {EXPECTED.get(cast[2], 'a number written like 1234.5')}."
    if count := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", message):
        amount = "too few" if int(count[2]) < int(count[1]) else "too many"
        return f"{place} the row has {amount} fields; the header has {count[1]}."
    for sign, fault in {
        "unterminated quote": "a quote is not closed.",
        "Invalid unicode": "the text is not UTF-8.",
        "Maximum line size": f"the row is longer than {MAX_LINE_BYTES:,} bytes.",
    }.items():
        if sign in message:
            return f"{place} {fault}"
    return f"{place} a row is not valid CSV, or the lines do not all end in the same way."
