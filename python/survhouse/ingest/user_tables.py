"""Read a table that a user made: every cell as text first, then as what its column should hold."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import duckdb

from survhouse.errors import SurvhouseError
from survhouse.ingest.cell_faults import cells_explained
from survhouse.ingest.column_profiles import Profile
from survhouse.ingest.column_reader import TOTALS, ColumnReader
from survhouse.ingest.conventions import Conventions, Poll, settle
from survhouse.ingest.files import RawTable, is_parquet
from survhouse.ingest.header import Header, header_of, lines_of, open_text
from survhouse.ingest.program_files import is_program_file
from survhouse.ingest.scan import csv_rows, identifier, parquet_cells, published_rows, rows_explained
from survhouse.ingest.spellings import plain_names_of, unified_categories
from survhouse.ingest.stay_rows import require_separate_stays
from survhouse.ingest.undeclared_columns import (
    MANY_COLUMNS,
    FeatureColumns,
    candidates,
    column_profiles,
    feature_columns,
    listed,
)

HAND_EDITED_BYTES = 10_000_000  # a larger file was written by a program, and is read where it lies
FIRST_CELLS = 200_000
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
        cells_explained(table, path, header),
    ):
        if len(candidates(table, path, header)[0]) >= MANY_COLUMNS:
            con.execute("pragma disable_optimizer")  # its search for common subexpressions would take minutes
        first_rows = f"from {rows} limit {FIRST_CELLS // len(header.names)}"
        con.execute(f"create or replace temp table first_rows as {first_rows}")
        yield _read(Poll(con, rows, "first_rows"), table, path, header)
        con.execute("drop table first_rows; pragma enable_optimizer")


@contextmanager
def _rows(table: RawTable, path: Path, header: Header) -> Iterator[str]:
    """The file as a relation of the columns c0, c1 and so on."""
    columns = {f"c{position}": "varchar" for position in range(len(header.names))}
    is_plain_text = not (table.options.get("encoding") or is_program_file(path))
    if is_parquet(path):
        yield parquet_cells(path, header)
    elif is_plain_text and path.stat().st_size > HAND_EDITED_BYTES:
        yield csv_rows(path, header, columns)
    else:
        # DuckDB needs UTF-8, one kind of line end and no line of spaces. A private copy has those.
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder) / "sheet.csv"
            with open_text(table, path, "strict") as file, copy.open("w", encoding="utf-8") as out:
                out.writelines("\n" if line.isspace() else line for line in lines_of(file))
            yield csv_rows(copy, header, columns)


def _read(poll: Poll, table: RawTable, path: Path, header: Header) -> tuple[str, list[str]]:
    columns = _readers(poll, table, path, header)
    require_separate_stays(poll, table, path, header, columns)
    header = _without_bands(poll, table, path, header, columns)
    positions, left_out = candidates(table, path, header)
    features = feature_columns(poll, table, path, header, [columns[position] for position in positions])
    for position, reason in left_out.items():
        is_filled = f"select 1 from {poll.first_rows} where {columns[position].bare} != '' limit 1"
        if (
            header.names[position] or poll.con.execute(is_filled).fetchall()
        ):  # not a separator at each row's end
            features.titles[position] = f"left out ({reason})"

    groups = {
        position: columns[position].category()
        for name, position in header.bound.items()
        if table.column_meta[name].get("is_category")
    }
    as_written = listed(table, path, header, "categories_by")
    mergeable = {each: sql for each, sql in (features.categories | groups).items() if each not in as_written}
    unified = unified_categories(poll.con, poll.rows, columns, mergeable)
    features.categories |= {each: sql for each, sql in unified.items() if each in features.categories}

    declared = _declared(poll, table, path, header, columns, groups | unified)
    notes = _notes(table, path, header, features, [*unified])
    return _select(table, header, poll.rows, columns, declared, features), notes


def _readers(poll: Poll, table: RawTable, path: Path, header: Header) -> list[ColumnReader]:
    types: list[str] = [kind.id for kind in poll.con.sql(f"from {poll.first_rows}").types]
    for position, name in enumerate(header.parquet.names):
        if name in header.parquet.ticks_per_second or name in header.parquet.intervals:
            types[position] = "duration"
    columns = [ColumnReader(position, kind, Conventions()) for position, kind in enumerate(types)]

    def texts(kind: str, *others: int) -> list[str]:
        declared = (position for name, position in header.bound.items() if table.columns[name] == kind)
        return [columns[each].raw for each in (*declared, *others) if types[each] == "varchar"]

    categories = {*listed(table, path, header, "categories_by"), *header.bound.values()}
    others = [position for position in candidates(table, path, header)[0] if position not in categories]
    conventions = settle(poll, texts("double", *others), texts("timestamp"), table.options, header.separator)
    return [replace(column, conventions=conventions) for column in columns]


def _without_bands(
    poll: Poll, table: RawTable, path: Path, header: Header, columns: Sequence[ColumnReader]
) -> Header:
    """A declared number, such as age, that the file gives only in bands becomes a column like any other."""
    bound = dict(header.bound)
    for name, position in header.bound.items():
        if table.column_meta[name].get("is_feature"):
            for rows in (poll.first_rows, poll.rows):
                profile = column_profiles(poll.con, rows, [columns[position]]).get(position, Profile())
                if profile.numbers:
                    break
            is_banded = not profile.numbers and profile.bands + profile.bounds > 0
            if is_banded or position in listed(table, path, header, "categories_by"):
                del bound[name]
    return replace(header, bound=bound)


def _declared(
    poll: Poll,
    table: RawTable,
    path: Path,
    header: Header,
    columns: Sequence[ColumnReader],
    categories: dict[int, str],
) -> dict[str, str]:
    """SQL for each declared column, and for what later steps must know of how the file gave it."""
    found, zones = {}, set()
    for name, kind in table.columns.items():
        meta = table.column_meta[name]
        column = columns[header.bound[name]] if name in header.bound else None
        is_duration = column is not None and column.type == "duration"
        if meta.get("is_elapsed"):
            found[f"{name}_is_seconds"] = str(is_duration)
        if meta.get("is_numbered_if_absent"):
            found[f"has_{name}"] = str(column is not None)
        if meta.get("is_feature"):
            chosen, ignored = (listed(table, path, header, rule) for rule in ("chosen_by", "ignored_by"))
            position = header.bound.get(name)
            found[f"is_{name}_hidden"] = str(position in ignored or bool(chosen and position not in chosen))
        if column is None:
            found[name] = (
                f"({'row_number() over ()' if meta.get('is_numbered_if_absent') else 'null'})::{kind}"
            )
        elif is_duration and not meta.get("is_elapsed"):
            raise SurvhouseError(
                f"{path}: {header.title(column.position)} holds durations, so it cannot be the {name}. "
                "Write it as a number or, if it counts from the start of the stay, name it as hours in the "
                "setting columns."
            )
        elif kind == "double":
            found[name] = column.number(table.options.get("stray_words", "stop"))
        elif kind == "timestamp":
            found[name] = column.time(meta.get("is_day_end", False))
            zones.add(column.has_zones)
        elif meta.get("is_id"):
            found[name] = column.id(meta.get("is_key", False))
        elif meta.get("is_name"):
            found[name] = plain_names_of(poll.con, poll.first_rows, column.written)
        elif meta.get("is_category"):
            found[name] = categories[column.position]
        else:
            found[name] = column.category() if meta.get("may_be_missing") else column.text()
    if len(zones) > 1:
        raise SurvhouseError(
            f"{path} has times with and without a zone, which cannot be compared. Use one kind."
        )
    return found | {"has_zones": str(zones == {True})}


def _select(
    table: RawTable,
    header: Header,
    rows: str,
    columns: Sequence[ColumnReader],
    selected: dict[str, str],
    features: FeatureColumns,
) -> str:
    if "others" in table.meta:  # an unpivot needs at least one of each
        selected |= {"number:": "null::double", "category:": "null::varchar"}
        selected |= {f"number:{header.names[each]}": sql for each, sql in features.numbers.items()}
        selected |= {f"category:{header.names[each]}": sql for each, sql in features.categories.items()}
        unused = set(range(len(columns))) - {*header.bound.values(), *features.numbers, *features.categories}
        selected |= {f"left_out:{header.names[each]}": "null::boolean" for each in sorted(unused)}
    # A row of bare separators holds nothing to count.
    first, *rest = (columns[position] for position in [*header.bound.values(), *features.titles])
    is_filled = rf"regexp_matches(concat({', '.join(each.raw for each in [first, *rest])}), '[^\pZ\pC]')"
    is_kept = f"if({first.written} >= '!', true, {is_filled})"
    if selected.get("has_stay_id") == "False":  # no id can show that a row holds totals
        is_totals = f"regexp_full_match({columns[0].bare}, '{TOTALS}')"
        is_kept = f"if({is_totals}, {columns[0].fault('totals')}, {is_kept})"
    listing = ", ".join(f"{sql} as {identifier(name)}" for name, sql in selected.items())
    return f"select {listing} from {rows} where {is_kept}"


def _notes(
    table: RawTable, path: Path, header: Header, features: FeatureColumns, unified: Sequence[int]
) -> list[str]:
    named = defaultdict(list)
    for position, title in sorted(features.titles.items()):
        named[title].append(header.title(position))
    for position in unified:
        named["categories that differ only by case or a period are merged"].append(header.title(position))
    if not features.titles and table.meta.get("needed_if"):  # one may be the time at which a fact was known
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
