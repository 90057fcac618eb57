"""Refuse rows that only seem separate: a person's repeated stays, or the intervals of one stay."""

import re
from collections.abc import Sequence
from pathlib import Path

from survhouse.errors import SurvhouseError
from survhouse.ingest.column_reader import ColumnReader
from survhouse.ingest.conventions import Poll
from survhouse.ingest.files import RawTable
from survhouse.ingest.header import Header
from survhouse.ingest.undeclared_columns import listed


def require_separate_stays(
    poll: Poll, table: RawTable, path: Path, header: Header, columns: Sequence[ColumnReader]
) -> None:
    """A name only raises the question, and the cells answer it. The user may have placed it already."""
    rules = table.meta.get("others", {})
    if "person_names" not in rules:
        return
    placed = {*header.bound.values(), *listed(table, path, header, "ignored_by")}
    placed |= listed(table, path, header, "chosen_by") | listed(table, path, header, "categories_by")
    duration = columns[header.bound["duration_hours"]].number("expected")

    def holds(condition: str) -> bool:
        return poll.con.execute(f"select {condition} from {poll.rows}").fetchall() == [(True,)]

    unplaced = [
        (name, column)
        for name, column in zip(header.names, columns, strict=True)
        if column.position not in placed
    ]
    for name, column in unplaced:
        start = column.number("expected")
        if re.search(rules["start_names"], name) and holds(
            f"max({start}) > 0 and bool_and({start} <= {duration})"
        ):
            raise SurvhouseError(
                f"{path} seems to hold start-stop rows: {name} is after 0 and never past the duration. Give "
                "stays one row per stay, with its whole duration, and put what changes in measurements. "
                f"Entry after time 0 is not supported. If {name} is no start, list it in "
                f"{rules['ignored_by']} or {rules['chosen_by']}."
            )
    for name, column in unplaced if "patient_id" not in header.bound else []:
        person = column.category()
        if re.search(rules["person_names"], name) and holds(f"count(distinct {person}) < count({person})"):
            raise SurvhouseError(
                f"{path} repeats values of {name}, so one person could be in two splits. Set columns to "
                f"{{patient_id: {name}}}. If it is no person's id, list it in {rules['ignored_by']} "
                f"or {rules['categories_by']}."
            )
