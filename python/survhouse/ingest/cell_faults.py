"""Say where a bad cell is and what to do about it. Its text is never shown: it could be a name or an id."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from survhouse.errors import SurvhouseError
from survhouse.ingest.files import RawTable, is_parquet
from survhouse.ingest.header import Header, lines_of, open_text
from survhouse.ingest.scan import parquet_cells

_FAULT = re.compile(r"bad (\w+) in column (\d+): (.*)", re.DOTALL)
_EXPLANATIONS = {
    "number": "holds text where a number belongs. Write a plain number, such as -1234.5, list the word in "
    "the setting missing_values, or set stray_words to missing. Remove any row of units.",
    "mark": "has a comma or point that could mark decimals or thousands. "
    "Set decimal_mark to the one that marks decimals, ',' or '.', and use it throughout.",
    "time": "holds no date or time that can be read. Write it like 2150-03-04 05:06:07, "
    "or set date_format, as in '%d/%m/%Y %H:%M'.",
    "order": "has a date whose day and month no other cell tells apart, or that fits no other date. "
    "Set date_format, as in '%d/%m/%Y %H:%M', and use it throughout.",
    "serial": "holds a number. If it is a spreadsheet's serial date, write it like 2150-03-04 05:06:07. "
    "If it counts from the start of the stay, name the column as hours in the setting columns.",
    "zone": "is among times with and without a zone, which cannot be compared. "
    "Write all of them like 2150-03-04T05:06:07+02:00, or none.",
    "blank": "is empty or marked as missing. Fill it in, or remove the row if it holds units or a note.",
    "totals": "marks a row of totals. Remove the row.",
    "rounded": "is written like 1.2E+11: a spreadsheet has rounded the id. Export the ids as text.",
}


def fault(kind: str, position: int, content: str) -> str:
    """SQL that stops the query. Run it within `cells_explained`, which alone may see the content."""
    return f"error(concat('bad {kind} in column {position}: ', {content}))"


@contextmanager
def cells_explained(table: RawTable, path: Path, header: Header) -> Iterator[None]:
    try:
        yield
    except duckdb.InvalidInputException as error:
        if not (found := _FAULT.match(str(error).removeprefix("Invalid Input Error: "))):
            if "Failed to parse format specifier" in str(error).partition("\n")[0]:
                raise SurvhouseError(
                    "Setting date_format must be a format such as '%d/%m/%Y %H:%M'."
                ) from None
            raise
        kind, position, content = found[1], int(found[2]), found[3].strip()
        place = (_row_of if is_parquet(path) else _line_of)(table, path, header, position, content)
        message = f"{path}{place}: {header.title(position)} {_EXPLANATIONS[kind]}"
        setting = table.meta.get("others", {}).get("categories_by")
        if setting and kind == "number" and position not in header.bound.values():
            message += f" If the column holds categories, list it in {setting}."
        raise SurvhouseError(message) from None


def _line_of(table: RawTable, path: Path, header: Header, position: int, content: str) -> str:
    """DuckDB does not number a file's lines, so look for the cell again."""
    with suppress(csv.Error), open_text(table, path) as file:
        rows = csv.reader(lines_of(file), delimiter=header.separator, skipinitialspace=True)
        for number, row in enumerate(rows, start=1):
            is_match = position < len(row) and row[position].strip() == content
            if is_match and number > header.skipped and "".join(row).strip():
                return f", line {rows.line_num}"
    return ""


def _row_of(table: RawTable, path: Path, header: Header, position: int, content: str) -> str:
    cells = (
        f"select row_number() over () as row, c{position}::varchar as cell from {parquet_cells(path, header)}"
    )
    with duckdb.connect() as con:
        found = con.execute(
            f"from ({cells}) where trim(coalesce(cell, '')) = ? limit 1", [content]
        ).fetchall()
    return f", row {found[0][0]}" if found else ""
