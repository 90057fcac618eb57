"""Find a file's header, and bind the declared columns to it."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TextIO

from isal import igzip

from survhouse.errors import SurvhouseError
from survhouse.ingest.files import RawTable, is_parquet
from survhouse.ingest.integrity import damage_explained, is_gzip
from survhouse.ingest.names import plain_name
from survhouse.ingest.parquet_schema import ParquetSchema, parquet_schema
from survhouse.ingest.program_files import as_csv, is_program_file

SEPARATORS = ",;\t|"
MAX_TITLE_ROWS = 20
MAX_LINE_BYTES = 2_000_000
MAX_COLUMNS = 2_000


@dataclass(frozen=True)
class Header:
    names: list[str]  # as `plain_name` spells them
    bound: dict[str, int]  # each declared column that the file has, and its position
    skipped: int = 0  # the rows before the data
    separator: str = ","
    parquet: ParquetSchema = field(default_factory=ParquetSchema)

    def title(self, position: int) -> str:
        return self.names[position] or f"column {position + 1}"


def header_of(table: RawTable, path: Path) -> Header:
    if is_program_file(path) and not table.is_sheet:
        raise SurvhouseError(f"{path} is not the file as published. Save its table beside it as CSV UTF-8.")
    if is_parquet(path):
        schema = parquet_schema(path)
        names = [plain_name(name) for name in schema.names]
        return Header(names, _bind(table, path, names), parquet=schema)
    if not table.meta.get("has_header", True):
        return Header(list(table.columns), {name: position for position, name in enumerate(table.columns)})
    skipped, separator, names = _best_row(table, path)
    return Header(names, _bind(table, path, names), skipped, separator)


@contextmanager
def open_text(
    table: RawTable, path: Path, errors: str = "replace", max_rows: int | None = None
) -> Iterator[TextIO]:
    if is_program_file(path):
        yield as_csv(table, path, _renamed(table), max_rows)
        return
    opener = igzip.open if is_gzip(path) else open
    encoding = table.options.get("encoding") or "utf-8-sig"
    try:
        with damage_explained(path), opener(path, "rt", encoding=encoding, errors=errors) as file:
            yield file
    except LookupError:
        raise SurvhouseError(
            f"Setting encoding is {encoding!r}. Use a name such as cp1252 or utf-16."
        ) from None
    except UnicodeError:
        raise SurvhouseError(
            f"{path} is not {table.options.get('encoding') or 'UTF-8'} text. Save it as CSV UTF-8, or set "
            "encoding: Excel's plain CSV is often cp1252, and its Unicode text is utf-16."
        ) from None


def lines_of(file: TextIO) -> Iterator[str]:
    return iter(lambda: file.readline(MAX_LINE_BYTES), "")


def _best_row(table: RawTable, path: Path) -> tuple[int, str, list[str]]:
    """The header is the row that has most of our columns, under the separator that shows most."""
    with open_text(table, path, "strict" if table.is_sheet else "replace", MAX_TITLE_ROWS + 1) as file:
        lines = list(islice(lines_of(file), MAX_TITLE_ROWS + 1))
    if not lines:
        remedy = "Save" if table.is_sheet else "Download"
        raise SurvhouseError(f"{path} is empty, without even a header. {remedy} it again.")
    wanted = {*table.columns, *_renamed(table).values()}
    candidates = [
        (number, separator, [plain_name(name) for name in row])
        for separator in SEPARATORS
        for number, row in enumerate(_rows(lines, separator), start=1)
    ]
    return max(
        candidates,
        key=lambda row: (len(wanted.intersection(row[2])), -row[0], len(row[2])),
        default=(1, ",", []),
    )


def _rows(lines: Sequence[str], separator: str) -> Iterator[list[str]]:
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)
    except csv.Error:  # a huge field: not this separator
        return


def _renamed(table: RawTable) -> dict[str, str]:
    """The user's names for our columns. `table.column` wins over `column`."""
    given = table.options.get("columns", {})
    return {
        name: plain_name(given[key])
        for name in table.columns
        for key in (name, f"{table.name}.{name}")
        if key in given
    }


def _bind(table: RawTable, path: Path, names: list[str]) -> dict[str, int]:
    if len(names) > MAX_COLUMNS:
        raise SurvhouseError(
            f"{path} has {len(names):,} columns, and the limit is {MAX_COLUMNS:,}. Keep those that you need."
        )
    renamed, bound = _renamed(table), {}
    for name in table.columns:
        meta = table.column_meta.get(name, {})
        is_for_all_tables = f"{table.name}.{name}" not in table.options.get("columns", {})
        may_keep_ours = meta.get("may_keep_name") and is_for_all_tables and name in names
        if name in renamed and renamed[name] not in {*names, name} and not may_keep_ours:
            raise SurvhouseError(
                f"{path} has no column {renamed[name]}, which the setting columns gives for {name}. "
                f"Correct it, or write TABLE.{name} there if it is for one table alone."
            )
        # A column that the user has given one role takes no other by its name, but one id may serve as two.
        claimed = () if meta.get("is_id") else renamed.values()
        spellings = [
            renamed.get(name),
            *(each for each in (name, *meta.get("aliases", [])) if each not in claimed),
        ]
        if found := next((spelling for spelling in spellings if spelling in names), None):
            bound[name] = names.index(found)

    missing = []
    for name in table.columns:
        meta = table.column_meta.get(name, {})
        if name in bound:
            missing += [other for other in meta.get("needs", []) if other not in bound]
        elif not meta.get("optional") and meta.get("instead") not in bound:
            missing.append(f"{name} (or {meta['instead']})" if "instead" in meta else name)
    if missing:
        remedy = "Use the file as published: UTF-8 text with its header."
        if "columns" in table.options:
            remedy = (
                f"Give your name for it in the setting columns, as in {{{missing[0].split()[0]}: my_column}}."
            )
        raise SurvhouseError(f"{path} has no column {', '.join(missing)}. {remedy}")

    used = names if "others" in table.meta else [names[position] for position in bound.values()]
    if repeated := [name for name in used if re.search(r"\w", name) and names.count(name) > 1]:
        raise SurvhouseError(f"{path} has two columns named {repeated[0]}. Remove one.")
    return bound
