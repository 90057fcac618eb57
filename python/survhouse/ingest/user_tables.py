"""Read a table that a user made: every cell as text first, then as what its column should hold."""

import csv
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from survhouse.errors import SurvhouseError
from survhouse.ingest.cells import FAULT, Cell, explain
from survhouse.ingest.column_profiles import CATEGORIES, NUMBERS
from survhouse.ingest.files import RawTable, is_parquet
from survhouse.ingest.header import Header, header_of, lines_of, open_text
from survhouse.ingest.scan import csv_rows, identifier, parquet_rows, published_rows, rows_explained
from survhouse.ingest.undeclared_columns import MANY_COLUMNS, Others, other_columns

HAND_EDITED_BYTES = 10_000_000  # a larger file was written by a program, and is read where it lies
LISTED_NAMES = 40


@contextmanager
def open_table(
    con: duckdb.DuckDBPyConnection, table: RawTable, path: Path
) -> Iterator[tuple[str, list[str]]]:
    """A `select` of a sheet or published file, and notes. Run it in the block, which explains bad rows."""
    if not table.is_sheet:
        with published_rows(con, table, path) as rows:
            yield rows, []
        return
    header = header_of(table, path)
    with (
        _rows(table, path, header) as rows,
        rows_explained(path, "Correct it, and save the file again."),
        _cells_explained(table, path, header),
    ):
        types = con.sql(f"from {rows}").types
        cells = [Cell(position, kind.id, table.options) for position, kind in enumerate(types)]
        others = other_columns(con, table, path, header, rows, cells)
        if len(others.kinds) >= MANY_COLUMNS:  # DuckDB's search for common subexpressions would take minutes
            con.execute("pragma disable_optimizer")
        yield _select(table, header, rows, cells, others), _notes(table, path, header, others)
        con.execute("pragma enable_optimizer")


@contextmanager
def _rows(table: RawTable, path: Path, header: Header) -> Iterator[str]:
    """The file as a relation of the columns c0, c1 and so on."""
    columns = {f"c{position}": "varchar" for position in range(len(header.names))}
    if is_parquet(path):
        renamed = (f"{identifier(name)} as c{position}" for position, name in enumerate(header.parquet_names))
        yield f"(select {', '.join(renamed)} from {parquet_rows(path)})"
    elif path.stat().st_size > HAND_EDITED_BYTES and not table.options.get("encoding"):
        yield csv_rows(path, header, columns)
    else:
        # DuckDB needs UTF-8, one kind of line end and no line of spaces. A private copy has those.
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder) / "sheet.csv"
            with open_text(table, path, "strict") as file, copy.open("w", encoding="utf-8") as out:
                out.writelines("\n" if line.isspace() else line for line in lines_of(file))
            yield csv_rows(copy, header, columns)


def _select(table: RawTable, header: Header, rows: str, cells: Sequence[Cell], others: Others) -> str:
    columns = {name: f"null::{kind}" for name, kind in table.columns.items()}
    columns |= {name: _declared(table, name, cells[position]) for name, position in header.bound.items()}
    if "others" in table.meta:  # an unpivot needs at least one of each
        columns |= {"number:": "null::double", "category:": "null::varchar"}
    for position, kind in others.kinds.items():
        if kind == NUMBERS:
            columns[f"number:{header.names[position]}"] = cells[position].number(position in others.plain)
        elif kind == CATEGORIES:
            columns[f"category:{header.names[position]}"] = cells[position].category()
    selected = ", ".join(f"{sql} as {identifier(name)}" for name, sql in columns.items())
    # A row of bare separators holds nothing to count.
    first, *rest = (cells[position] for position in [*header.bound.values(), *others.kinds])
    is_filled = rf"regexp_matches(concat({', '.join(cell.raw for cell in [first, *rest])}), '[^\pZ\pC]')"
    return f"select {selected} from {rows} where if({first.written} >= '!', true, {is_filled})"


def _declared(table: RawTable, name: str, cell: Cell) -> str:
    meta = table.column_meta[name]
    if table.columns[name] == "double":
        return cell.number()
    if table.columns[name] == "timestamp":
        return cell.time(meta.get("is_day_end", False))
    if meta.get("is_id"):
        return cell.id(meta.get("is_key", False))
    return cell.category() if meta.get("is_category") or meta.get("may_be_missing") else cell.text()


def _notes(table: RawTable, path: Path, header: Header, others: Others) -> list[str]:
    named = defaultdict(list)
    for position, kind in others.kinds.items():
        title = kind if kind in (NUMBERS, CATEGORIES) else f"left out ({kind})"
        named[title].append(header.names[position] or f"column {position + 1}")
    for position in others.lookalikes:
        named["categories that differ only by case or a period are kept apart"].append(header.names[position])
    if not others.kinds and table.meta.get("needed_if"):  # one may be the time at which a fact was known
        for position, name in enumerate(header.names):
            if name and position not in header.bound.values():
                named["left out (not a column of this table)"].append(name)
    notes = [
        f"{title}: {', '.join(names[:LISTED_NAMES])}"
        + (f" and {len(names) - LISTED_NAMES:,} more" if len(names) > LISTED_NAMES else "")
        for title, names in sorted(named.items(), key=lambda item: item[0].startswith("left out"))
    ]
    absent = (meta for name, meta in table.column_meta.items() if name not in header.bound)
    notes += [meta["note_if_absent"] for meta in absent if "note_if_absent" in meta]
    return [f"{path.name}, {note}" for note in notes]


@contextmanager
def _cells_explained(table: RawTable, path: Path, header: Header) -> Iterator[None]:
    try:
        yield
    except duckdb.InvalidInputException as error:
        if not (fault := FAULT.match(str(error))):
            if "Failed to parse format specifier" in str(error).partition("\n")[0]:
                raise SurvhouseError(
                    "Setting date_format must be a format such as '%d/%m/%Y %H:%M'."
                ) from None
            raise
        kind, position, content = fault[1], int(fault[2]), fault[3]
        message = f"{path}{_line_of(table, path, header, position, content)}: {header.names[position]} "
        message += explain(kind, content)
        setting = table.meta.get("others", {}).get("categories_by")
        if setting and kind == "number" and position not in header.bound.values():
            message += f" If the column holds categories, list it in {setting}."
        raise SurvhouseError(message) from None


def _line_of(table: RawTable, path: Path, header: Header, position: int, content: str) -> str:
    """DuckDB does not number a file's lines, so look for the cell again."""
    if is_parquet(path):
        return ""
    with suppress(csv.Error), open_text(table, path) as file:
        rows = csv.reader(lines_of(file), delimiter=header.separator, skipinitialspace=True)
        for number, row in enumerate(rows, start=1):
            is_match = position < len(row) and row[position].strip() == content.strip()
            if is_match and number > header.skipped and "".join(row).strip():
                return f", line {rows.line_num}"
    return ""
