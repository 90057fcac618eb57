"""The query that reads a raw file: columns bound by header, types declared, nothing guessed."""

import csv
import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import duckdb
from isal import igzip

from survhouse.errors import SurvhouseError
from survhouse.raw.files import RawTable
from survhouse.raw.integrity import damage_explained, is_gzip

SEPARATORS = ",;\t|"
MAX_TITLE_ROWS = 20
MAX_LINE_BYTES = 2_000_000
EXPECTED = {
    "TIMESTAMP": "a time written like 2150-03-04 05:06:07",
    "DATE": "a date written like 2150-03-04",
    "BOOLEAN": "0 or 1",
}


def scan(table: RawTable, path: Path) -> str:
    """A `select` of the table's declared columns."""
    skipped, separator, header = _layout(table, path)
    columns = {
        name if name in table.columns else f"unused_{position}": table.columns.get(name, "varchar")
        for position, name in enumerate(header)
    }
    # Small buffers let one core parse while the other inflates.
    return f"""
        select {", ".join(f'"{name}"' for name in table.columns)}
        from read_csv(
            {literal(glob.escape(str(path)))}, columns = {columns}, skip = {skipped}, header = false,
            delim = '{separator}', quote = '"', escape = '"', auto_detect = false, hive_partitioning = false,
            compression = '{"gzip" if is_gzip(path) else "none"}',
            max_line_size = {MAX_LINE_BYTES}, buffer_size = {2 * MAX_LINE_BYTES}
        )
    """


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _layout(table: RawTable, path: Path) -> tuple[int, str, list[str]]:
    """The lines before the data, the separator and the column names. The header is the line that has ours."""
    if not table.meta.get("has_header", True):
        return 0, ",", list(table.columns)
    opener = igzip.open if is_gzip(path) else open
    with damage_explained(path), opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        lines = list(islice(iter(lambda: file.readline(csv.field_size_limit()), ""), MAX_TITLE_ROWS + 1))
    if not lines:
        raise SurvhouseError(f"{path} is empty, without even a header. Download it again.")
    candidates = [
        (
            number,
            separator,
            [name.strip().lower() for name in next(csv.reader([line], delimiter=separator), [])],
        )
        for number, line in enumerate(lines, start=1)
        for separator in SEPARATORS
    ]
    number, separator, header = max(
        candidates, key=lambda candidate: len(table.columns.keys() & candidate[2])
    )
    if missing := [name for name in table.columns if name not in header]:
        raise SurvhouseError(
            f"{path} has no column {', '.join(missing)}. Use the file as published: UTF-8 text with its header."
        )
    if repeated := [name for name in table.columns if header.count(name) > 1]:
        raise SurvhouseError(f"{path} has two columns named {repeated[0]}. Remove one.")
    return number, separator, header


@contextmanager
def rows_explained(path: Path) -> Iterator[None]:
    """Reword DuckDB's errors about a file's content, which quote the patient's row."""
    try:
        yield
    except (duckdb.ConversionException, duckdb.InvalidInputException) as error:
        raise SurvhouseError(f"{path}{_fault(str(error))} Correct it, or download the file again.") from None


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
