"""Read the columns that a sheet does not declare, by the rules under `others` in sources.yml.

A column that has both numbers and words is given in both forms: which it is, training rows decide later.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from survhouse.errors import SurvhouseError
from survhouse.ingest.column_profiles import Profile, profiles
from survhouse.ingest.column_reader import DATE, ColumnReader
from survhouse.ingest.conventions import Poll
from survhouse.ingest.files import RawTable
from survhouse.ingest.header import Header
from survhouse.ingest.names import plain_name

MANY_COLUMNS = 100  # from here, reading all rows twice beats planning for odd cells in each column
_LISTS = ("chosen_by", "ignored_by", "categories_by")


@dataclass
class FeatureColumns:
    """Each is by a column's position."""

    numbers: dict[int, str] = field(default_factory=dict)  # SQL
    categories: dict[int, str] = field(default_factory=dict)  # SQL
    titles: dict[int, str] = field(default_factory=dict)  # what to tell the user it holds


def candidates(table: RawTable, path: Path, header: Header) -> tuple[list[int], dict[int, str]]:
    """The positions of the columns that may be features, and why the names of others rule them out."""
    rules, names = table.meta.get("others"), header.names
    if rules is None or rules.get("unless") in header.bound:
        return [], {}
    chosen, ignored, categorical = (listed(table, path, header, rule) for rule in _LISTS)
    roles = {position: name for name, position in header.bound.items()}
    for position in chosen & roles.keys():
        if not {"is_feature", "is_category"} & table.column_meta[roles[position]].keys():
            raise SurvhouseError(
                f"Setting {rules['chosen_by']} names {names[position]}, which is the {roles[position]} of "
                f"{path}. Ids, times and outcomes are never features: remove it from that setting."
            )
    taken = {position for position, name in roles.items() if not table.column_meta[name].get("is_category")}
    positions = sorted((chosen or set(range(len(names)))) - taken - ignored)
    left_out = {
        position: reason
        for reason, pattern in {**rules.get("left_out", {}), "no name": "^$"}.items()
        for position in set(positions) - chosen - categorical - roles.keys()
        if re.search(pattern, names[position])
    }
    for position in set(positions) - roles.keys():
        if names[position] in header.bound:
            left_out[position] = "the setting columns gives its name to another"
    return [position for position in positions if position not in left_out], left_out


def listed(table: RawTable, path: Path, header: Header, rule: str) -> set[int]:
    """The positions of the columns in the setting that a rule names. Our name for a column serves too."""
    setting = table.meta.get("others", {}).get(rule)
    positions = header.bound | {name: position for position, name in enumerate(header.names)}
    names = [plain_name(name) for name in table.options.get(setting or "") or []]
    if unknown := [name for name in names if name not in positions]:
        raise SurvhouseError(f"Setting {setting} names {unknown[0]}, but {path} has no such column.")
    return {positions[name] for name in names}


def feature_columns(
    poll: Poll, table: RawTable, path: Path, header: Header, columns: Sequence[ColumnReader]
) -> FeatureColumns:
    rules, features = table.meta.get("others"), FeatureColumns()
    if rules is None or rules.get("unless") in header.bound:
        return features
    chosen, _, as_written = (listed(table, path, header, rule) for rule in _LISTS)
    has_categories = "categories_by" in rules
    is_sampled = not has_categories and len(columns) < MANY_COLUMNS
    found = column_profiles(poll.con, poll.first_rows if is_sampled else poll.rows, columns)

    for column in columns:
        position, profile = column.position, found.get(column.position, Profile())
        if has_categories and position in {*as_written, *header.bound.values()}:
            features.titles[position], features.categories[position] = "categories", column.category()
            continue
        if profile.dates == profile.filled > 0:
            if position in chosen:
                raise SurvhouseError(
                    f"Setting {rules['chosen_by']} names {header.names[position]}, but in {path} "
                    "it holds dates. Remove it there."
                )
            features.titles[position] = "left out (dates)"
            continue
        is_numbers = profile.holds_numbers or not profile.filled
        is_numbers |= not has_categories and (position in chosen or not profile.words)
        if is_numbers or profile.numbers or not has_categories:
            strays = table.options.get("stray_words", "stop") if is_numbers else "expected"
            number = column.number(strays, is_plain=profile.is_plain and not is_sampled)
            features.numbers[position] = f"{number} / 3600" if column.type == "duration" else number
        if has_categories and not profile.is_only_numbers:
            is_date = f"regexp_matches({column.bare}, '{DATE}')" if profile.dates else "false"
            features.categories[position] = f"if({is_date}, null, {column.category()})"
        words = "categories" if has_categories else "left out, but for any numbers (words)"
        words = "ids or free text" if has_categories and profile.holds_ids_or_prose else words
        features.titles[position] = "numbers" if is_numbers else words

    # A long table under other names would pass for a wide one, with all its features in one column.
    n_numbers = list(features.titles.values()).count("numbers")
    if "unless" in rules and not chosen and n_numbers <= (len(features.numbers) > n_numbers):
        raise SurvhouseError(
            f"{path} has no column {rules['unless']}, and hardly a column of numbers. If it is long, give "
            f"your names in the setting columns. If it is wide, list its features in {rules['chosen_by']}."
        )
    return features


def column_profiles(
    con: duckdb.DuckDBPyConnection, rows: str, columns: Sequence[ColumnReader]
) -> dict[int, Profile]:
    if not columns:
        return {}
    # A typed number has a point, whatever mark the file's text has.
    has_commas = columns[0].conventions.decimal_mark == ","
    texts = {
        each.position: f"replace({each.written}, '.', ',')"
        if has_commas and each.is_numeric
        else each.written
        for each in columns
    }
    return profiles(con, stacked(rows, texts), columns[0].conventions)


def stacked(rows: str, texts: dict[int, str]) -> str:
    """One row per filled cell, `c0`, with its position as `name`: a query need not grow with the columns."""
    selected = ", ".join(f'{text} as "{position}"' for position, text in texts.items())
    cells = f"(select {selected} from {rows}) unpivot (c0 for name in (*))"
    return f"(select name::integer as name, c0 from {cells})"
