"""CSV files in which users' text stays text: a spreadsheet would run a name like `=1+1` as a formula."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

_NEEDS_GUARD = re.compile(r"['\t\r\n]|\s*[-=+@]")  # an apostrophe too, so that the guard can be undone


def cell(value: object) -> str:
    """A value as a cell. Text that could be a formula gets a leading apostrophe; None and NaN are empty."""
    if isinstance(value, str):
        return f"'{value}" if _NEEDS_GUARD.match(value) else value
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.12g}"
    return "" if value is None else str(value)


def guarded_in_sql(column: str) -> str:
    """The same guard as `cell`, for a text column in DuckDB."""
    pattern = _NEEDS_GUARD.pattern.replace("'", "''")
    return f"regexp_replace({column}::varchar, '^({pattern})', '''\\1')"


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(cell, columns))
        writer.writerows([cell(row.get(column)) for column in columns] for row in rows)


def read_csv(path: Path) -> list[dict[str, str]]:
    """The rows of a file from `write_csv`, with text as it was given."""
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = ([text.removeprefix("'") for text in row] for row in csv.reader(file))
    return [dict(zip(header, row, strict=True)) for row in rows]
