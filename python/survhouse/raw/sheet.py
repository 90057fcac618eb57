"""Read a table that a user made: every cell as text first, then as what its column should hold."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from survhouse.errors import SurvhouseError
from survhouse.raw.cells import FAULT, Cell, explain
from survhouse.raw.files import RawTable, is_parquet
from survhouse.raw.header import Header, lines_of, open_text, plain_name
from survhouse.raw.kinds import Profile, profiles
from survhouse.raw.scan import csv_rows, identifier, parquet_rows

LISTED_NAMES = 40


class Sheet:
    """Undeclared columns come out as `number:NAME` and `category:NAME`, if the table's meta has `others`."""

    def __init__(
        self,
        con: duckdb.DuckDBPyConnection,
        table: RawTable,
        path: Path,
        header: Header,
        readable: Path,
        limit: str,
    ) -> None:
        self._con, self._table, self._path, self._header = con, table, path, header
        if is_parquet(path):
            names = (
                f"{identifier(name)} as c{position}" for position, name in enumerate(header.parquet_names)
            )
            self._rows = f"(select {', '.join(names)} from {parquet_rows(path)}{limit})"
        else:
            columns = {f"c{position}": "varchar" for position in range(len(header.names))}
            self._rows = f"(from {csv_rows(readable, header, columns)}{limit})"
        types = con.sql(f"from {self._rows}").types
        self._cells = [Cell(position, kind.id, table.options) for position, kind in enumerate(types)]

    def query(self) -> tuple[str, list[str]]:
        """The `select`, and notes on what became of the undeclared columns."""
        columns = {name: self._declared(name, kind) for name, kind in self._table.columns.items()}
        kinds = self._other_kinds()
        if "others" in self._table.meta:
            columns |= {
                "number:": "null::double",
                "category:": "null::varchar",
            }  # an unpivot needs one of each
        named = defaultdict(list)
        for position, kind in kinds.items():
            cell, name = self._cells[position], self._header.names[position]
            named[kind].append(name or f"column {position + 1}")
            if kind in ("number", "category"):
                columns[f"{kind}:{name}"] = cell.number() if kind == "number" else cell.category()
        selected = ", ".join(f"{sql} as {identifier(name)}" for name, sql in columns.items())
        # A row of bare separators holds nothing to count.
        used = dict.fromkeys([*self._header.bound.values(), *kinds])
        is_filled = f"coalesce({', '.join(self._cells[position].trimmed for position in used)}) is not null"
        return f"select {selected} from {self._rows} where {is_filled}", self._notes(named)

    @contextmanager
    def cells_explained(self) -> Iterator[None]:
        try:
            yield
        except duckdb.InvalidInputException as error:
            if "format specifier" in str(error):
                raise SurvhouseError(
                    "Setting date_format is not a format such as '%d/%m/%Y %H:%M'."
                ) from None
            if not (fault := FAULT.match(str(error).removeprefix("Invalid Input Error: "))):
                raise
            kind, position, content = fault[1], int(fault[2]), fault[3]
            raise SurvhouseError(
                f"{self._path}{self._line_of(position, content)}: {self._header.names[position]} "
                + explain(kind, content, position in self._header.bound.values())
            ) from None

    def _declared(self, name: str, kind: str) -> str:
        if name not in self._header.bound:
            return f"null::{kind}"
        cell, meta = self._cells[self._header.bound[name]], self._table.column_meta[name]
        if kind == "double":
            return cell.number()
        if kind == "timestamp":
            return cell.time(meta.get("is_day_end", False))
        if meta.get("is_id"):
            return cell.id(meta.get("is_key", False))
        return cell.category() if meta.get("is_category") else cell.text

    def _other_kinds(self) -> dict[int, str]:
        """Each undeclared column's kind, or the reason to leave it out."""
        rules, names, bound = self._table.meta.get("others"), self._header.names, self._header.bound
        if rules is None or rules.get("unless") in bound:
            return {}
        shared = {bound[name] for name in bound if self._table.column_meta[name].get("is_category")}
        taken = {
            position
            for name, position in bound.items()
            if not self._table.column_meta[name].get("is_category")
        }
        chosen = self._positions(rules["chosen_by"])
        categorical = self._positions("categorical_columns") if rules.get("categories") else set()
        for position in sorted(chosen & taken):
            role = next(name for name in bound if bound[name] == position)
            if not self._table.column_meta[role].get("is_feature"):
                raise SurvhouseError(
                    f"Setting {rules['chosen_by']} names {names[position]}, which is the {role} of {self._path}. "
                    "Ids, times and outcomes are never features: remove it from that setting."
                )
        candidates = sorted((chosen or set(range(len(names)))) - taken - self._positions("ignored_columns"))
        sample = f" limit {rules['sample_rows']}" if "sample_rows" in rules else ""
        found = profiles(
            self._con, f"(from {self._rows}{sample})", [self._cells[each] for each in candidates]
        )

        kinds = {}
        for position in candidates:
            name = names[position]
            if not name and position not in found:
                continue  # what a separator at the end of each row leaves
            kind = "category" if position in categorical | shared else found.get(position, Profile()).kind
            if position in chosen:
                kind = "number" if kind == "a row number" else kind
            elif position not in categorical | shared:
                suspicions = {"^$": "no name", **rules.get("left_out", {})}.items()
                kind = next((why for pattern, why in suspicions if re.search(pattern, name)), kind)
            kinds[position] = "not numbers" if kind == "category" and not rules.get("categories") else kind
        return kinds

    def _positions(self, setting: str) -> set[int]:
        names = [plain_name(name) for name in self._table.options.get(setting) or []]
        if setting != "ignored_columns" and (
            unknown := [name for name in names if name not in self._header.names]
        ):
            raise SurvhouseError(
                f"Setting {setting} names {unknown[0]}, but {self._path} has no such column."
            )
        return {position for position, name in enumerate(self._header.names) if name in names}

    def _notes(self, named: dict[str, list[str]]) -> list[str]:
        titles = {"number": "numbers", "category": "categories"}
        return [
            f"{self._path.name}, {titles.get(kind) or f'left out ({kind})'}: {', '.join(names[:LISTED_NAMES])}"
            + (f" and {len(names) - LISTED_NAMES:,} more" if len(names) > LISTED_NAMES else "")
            for kind, names in sorted(named.items(), key=lambda item: item[0] not in titles)
        ]

    def _line_of(self, position: int, content: str) -> str:
        """DuckDB does not number a file's lines, so look for the cell again."""
        if is_parquet(self._path):
            return ""
        with suppress(csv.Error), open_text(self._table, self._path) as file:
            rows = csv.reader(lines_of(file), delimiter=self._header.separator, skipinitialspace=True)
            for number, row in enumerate(rows, start=1):
                is_match = position < len(row) and row[position].strip() == content.strip()
                if is_match and number > self._header.skipped and "".join(row).strip():
                    return f", line {rows.line_num}"
        return ""
