"""Choose which of a sheet's undeclared columns are features, by the rules under `others` in sources.yml."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from survhouse.errors import SurvhouseError
from survhouse.ingest.cells import Cell
from survhouse.ingest.column_profiles import CATEGORIES, NUMBERS, Profile, copies, profiles, relabellings
from survhouse.ingest.files import RawTable
from survhouse.ingest.header import Header, plain_name

MANY_COLUMNS = 100  # from here, reading all rows twice beats planning for odd cells in each column


@dataclass(frozen=True)
class Others:
    """Columns by position."""

    kinds: dict[int, str] = field(default_factory=dict)  # NUMBERS, CATEGORIES, or why it is left out
    plain: set[int] = field(default_factory=set)  # known to hold plain numbers only
    lookalikes: list[int] = field(default_factory=list)  # with categories such as M and m


def other_columns(
    con: duckdb.DuckDBPyConnection,
    table: RawTable,
    path: Path,
    header: Header,
    rows: str,
    cells: Sequence[Cell],
) -> Others:
    """Sort the columns that the table does not declare."""
    rules, names = table.meta.get("others"), header.names
    if rules is None or rules.get("unless") in header.bound:
        return Others()
    chosen, ignored, categorical = (
        _positions(table, path, names, rules.get(rule))
        for rule in ("chosen_by", "ignored_by", "categories_by")
    )
    roles = {}
    for name, position in header.bound.items():
        meta = table.column_meta[name]
        if meta.get("is_category"):
            categorical.add(position)
            continue
        roles[position] = name
        if position in chosen and not meta.get("is_feature"):
            raise SurvhouseError(
                f"Setting {rules['chosen_by']} names {names[position]}, which is the {name} of {path}. "
                "Ids, times and outcomes are never features: remove it from that setting."
            )
    candidates = [cells[each] for each in sorted((chosen or set(range(len(names)))) - roles.keys() - ignored)]
    is_sampled = "sample_rows" in rules and len(candidates) < MANY_COLUMNS
    found = profiles(con, f"(from {rows} limit {rules['sample_rows']})" if is_sampled else rows, candidates)

    # What the user has not asked for by name may be left out on suspicion.
    unasked = [cell for cell in candidates if cell.position not in chosen | categorical]
    suspicions = {0: "a row number"} if cells[0] in unasked and found.get(0, Profile()).is_counter else {}
    for name in rules.get("never_like", []):
        original = cells[header.bound[name]]
        alike = copies(con, rows, unasked, original)
        if table.columns[name] == "varchar":
            few = [cell for cell in unasked if found.get(cell.position, Profile()).has_few_values]
            alike += relabellings(con, rows, few, original, key=cells[next(iter(header.bound.values()))])
        suspicions |= dict.fromkeys(alike, f"a copy of {name}")
    for reason, pattern in {**rules.get("left_out", {}), "no name": "^$"}.items():
        suspicions |= {cell.position: reason for cell in unasked if re.search(pattern, names[cell.position])}

    kinds = {}
    for position in (cell.position for cell in candidates):
        kind = CATEGORIES if position in categorical else found.get(position, Profile()).kind
        if "categories_by" not in rules:
            kind = NUMBERS if position in chosen else "not numbers" if kind == CATEGORIES else kind
        if position in chosen and kind not in (NUMBERS, CATEGORIES):
            raise SurvhouseError(
                f"Setting {rules['chosen_by']} names {names[position]}, but in {path} it holds {kind}. "
                f"Remove it there or, if it holds categories, list it in {rules['categories_by']}."
            )
        if names[position] or position in found:  # a separator at each row's end leaves neither
            kinds[position] = suspicions.get(position, kind)

    # A long table under other names would pass for a wide one, with all its features in one column.
    counts = Counter(kinds.values())
    if "unless" in rules and not chosen and counts[NUMBERS] <= bool(counts["not numbers"]):
        raise SurvhouseError(
            f"{path} has no column {rules['unless']}, and hardly a column of numbers. If it is long, give "
            f"your names in the setting columns. If it is wide, list its features in {rules['chosen_by']}."
        )
    return Others(
        kinds,
        {each for each in kinds if not is_sampled and found.get(each, Profile()).is_plain},
        [each for each in kinds if kinds[each] == CATEGORIES and found.get(each, Profile()).has_lookalikes],
    )


def _positions(table: RawTable, path: Path, names: list[str], setting: str | None) -> set[int]:
    listed = [plain_name(name) for name in table.options.get(setting or "") or []]
    if unknown := [name for name in listed if name not in names]:
        raise SurvhouseError(f"Setting {setting} names {unknown[0]}, but {path} has no such column.")
    return {names.index(name) for name in listed}
