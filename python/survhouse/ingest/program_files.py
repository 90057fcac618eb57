"""Files of Excel, Stata, SPSS and SAS, as the text of a CSV file, so that one reader serves them all."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from survhouse.errors import SurvhouseError
from survhouse.ingest.conventions import THOUSANDS_OR_DECIMALS
from survhouse.ingest.files import PROGRAM_FILES, WORKBOOKS, RawTable
from survhouse.ingest.names import plain_name


def is_program_file(path: Path) -> bool:
    return path.suffix.lower() in PROGRAM_FILES


def as_csv(table: RawTable, path: Path, renamed: Mapping[str, str], max_rows: int | None) -> io.StringIO:
    if path.suffix.lower() in WORKBOOKS:
        columns = _workbook_columns(path, table.name, max_rows)
    else:
        labelled = {name for name, meta in table.column_meta.items() if meta.get("is_labelled")}
        coded = {renamed.get(name, name) for name in table.columns.keys() - labelled}
        columns = _statistics_columns(path, coded, max_rows)
    mark = table.options.get("decimal_mark") or "."
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        zip(*(_texts(each, mark) for each in columns), strict=True)
    )
    text.seek(0)
    return text


def _workbook_columns(path: Path, table_name: str, max_rows: int | None) -> list[Sequence[Any]]:
    """The sheet named like the table, or else the first."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            name = max(book.sheet_names, key=lambda name: plain_name(name) == table_name)
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False, nrows=max_rows
            )
    except CalamineError:
        raise SurvhouseError(f"{path} is damaged, has a password or is no workbook. Save it again.") from None
    return list(zip(*rows, strict=True))


def _statistics_columns(path: Path, coded: Collection[str], max_rows: int | None) -> list[Sequence[Any]]:
    """A value with a label is read as its label, except in the `coded` columns."""
    import pyreadstat

    read: Any = {
        ".dta": pyreadstat.read_dta,
        ".sav": pyreadstat.read_sav,
        ".sas7bdat": pyreadstat.read_sas7bdat,
        ".xpt": pyreadstat.read_xport,
    }[path.suffix.lower()]
    try:
        columns, about = read(path, output_format="dict", row_limit=max_rows or 0)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError):
        raise SurvhouseError(f"{path} is damaged, or is not what its name says. Save it again.") from None
    labels = {
        name: given for name, given in about.variable_value_labels.items() if plain_name(name) not in coded
    }
    return [
        [name, *(labels.get(name, {}).get(cell, cell) for cell in cells)] for name, cells in columns.items()
    ]


def _texts(column: Sequence[Any], mark: str) -> Iterator[str]:
    has_clock = any(isinstance(cell, datetime) for cell in column)  # then a bare date is a midnight
    for cell in column:
        if isinstance(cell, float):
            text = repr(cell).removesuffix(".0")
            could_be_thousands = re.fullmatch("-?" + THOUSANDS_OR_DECIMALS.format(marks="."), text)
            yield text.replace(".", mark) + ("0" if could_be_thousands else "")
        elif has_clock and type(cell) is date:
            yield str(datetime.combine(cell, time()))
        else:
            yield "" if cell is None else str(cell)
