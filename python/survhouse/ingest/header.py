"""Find a file's header, and bind the declared columns to it."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TextIO

from isal import igzip

from survhouse.errors import SurvhouseError
from survhouse.ingest.files import WORKBOOKS, RawTable, is_parquet, parts
from survhouse.ingest.integrity import damage_explained, is_gzip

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
    parquet_names: list[str] = field(default_factory=list)  # as the file spells them


def plain_name(name: object) -> str:
    """`Heart Rate`, `heart rate.` and `heart_rate` are one name."""
    return "_".join(unicodedata.normalize("NFC", str(name)).lower().split()).rstrip(".")


def header_of(table: RawTable, path: Path) -> Header:
    if path.suffix.lower() in WORKBOOKS:
        raise SurvhouseError(f"{path} is a workbook. Save its table beside it as CSV UTF-8.")
    if is_parquet(path):
        written = _parquet_names(path)
        names = [plain_name(name) for name in written]
        return Header(names, _bind(table, path, names), parquet_names=written)
    if not table.meta.get("has_header", True):
        return Header(list(table.columns), {name: position for position, name in enumerate(table.columns)})
    skipped, separator, names = _best_row(table, path)
    return Header(names, _bind(table, path, names), skipped, separator)


@contextmanager
def open_text(table: RawTable, path: Path, errors: str = "replace") -> Iterator[TextIO]:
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
    with open_text(table, path, "strict" if table.is_sheet else "replace") as file:
        lines = list(islice(lines_of(file), MAX_TITLE_ROWS + 1))
    if not lines:
        remedy = "Save" if table.is_sheet else "Download"
        raise SurvhouseError(f"{path} is empty, without even a header. {remedy} it again.")
    wanted = {*table.columns, *_renamed(table).values()}
    candidates = [
        (number, separator, [plain_name(name.lstrip("\ufeff")) for name in row])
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


def _parquet_names(path: Path) -> list[str]:
    from pyarrow import ArrowException, parquet

    names: dict[str, None] = {}
    for part in parts(path):
        try:
            names |= dict.fromkeys(parquet.read_schema(part).names)
        except (ArrowException, OSError):
            raise SurvhouseError(f"{part} is damaged, or is not a Parquet file. Copy it again.") from None
    return list(names)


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
        # A further table may keep our name, but not for an offset, whose unit goes by its name.
        may_keep_ours = table.meta.get("needed_if") and name in names and not meta.get("is_offset")
        if name in renamed and renamed[name] not in {*names, name} and not may_keep_ours:
            raise SurvhouseError(
                f"{path} has no column {renamed[name]}, which the setting columns gives for {name}. "
                f"Correct it, or write TABLE.{name} there if it is for one table alone."
            )
        spellings = [renamed.get(name), name, *meta.get("aliases", [])]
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
