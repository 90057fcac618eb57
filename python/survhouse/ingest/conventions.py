"""What a file leaves open, such as its decimal mark, is settled by cells that read only one way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb

MISSING = ("", "na", "n/a", "<na>", "nan", "nat", "null", ".", r"\n", "#n/a", "#null!")
UNCLEAR = "unclear"

CLOCK = r"(\d\d?:\d\d(:\d\d(\.\d+)?)?) ?([AaPp][Mm])?"
ZONE = r" ?(Z|UTC|[-+]\d\d(:?\d\d)?)"
YEAR_LAST = r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})"
SIGN = r"([<>≤≥]=? *)?[-+\x{2212}]?"
THOUSANDS_OR_DECIMALS = r"[1-9]\d?\d?[{marks}]\d\d\d"


@dataclass(frozen=True)
class Conventions:
    """UNCLEAR makes each cell that could be read two ways stop the query."""

    decimal_mark: str | None = None  # None is a point, with nothing to say that a comma groups thousands
    first_in_date: str = UNCLEAR  # or day, or month
    has_zones: bool = False
    date_format: str | None = None
    missing_values: tuple[str, ...] = MISSING


@dataclass(frozen=True)
class Poll:
    """Asks a file's first rows, and the rest only if those leave the question open."""

    con: duckdb.DuckDBPyConnection
    rows: str
    first_rows: str

    def answer(self, texts: Sequence[str], vote: str, must_know: bool = False) -> str | None:
        """The commonest `vote`, which is SQL of a cell `c`. UNCLEAR wins only if no cell says more."""
        if not texts:
            return None
        votes = f"select {vote} as vote from (select trim(unnest([{', '.join(texts)}])) as c from "
        found = self.con.execute(f"""
            from ({votes} {self.first_rows})) where vote notnull
            group by vote order by vote = '{UNCLEAR}', count(*) desc, vote limit 1
        """).fetchall()
        if found == [(UNCLEAR,)] or (must_know and not found):
            clear = f"from ({votes} {self.rows})) where vote != '{UNCLEAR}' limit 1"
            found = self.con.execute(clear).fetchall() or found
        return found[0][0] if found else None


def settle(
    poll: Poll, numbers: Sequence[str], times: Sequence[str], options: Mapping[str, Any], separator: str
) -> Conventions:
    """`numbers` and `times` are SQL for the text of the columns that may hold them. Settings come first."""
    # Commas part the fields wherever a point marks decimals, so only there can 1.980 be taken at its word.
    trusts_points = separator == ","
    mark = options.get("decimal_mark") or poll.answer(numbers, _mark_vote(trusts_points), not trusts_points)
    date_format = options.get("date_format")
    is_zoned = poll.answer(times, _ZONE_VOTE, must_know=True) == "zoned"
    return Conventions(
        (None if trusts_points else UNCLEAR) if mark in (None, UNCLEAR) else mark,
        (None if date_format else poll.answer(times, _ORDER_VOTE)) or UNCLEAR,
        is_zoned,
        date_format,
        (*MISSING, *(word.lower() for word in options.get("missing_values") or [])),
    )


def spelled_number(mark: str) -> str:
    """The pattern of a number with this decimal mark, and perhaps its thousands in groups."""
    whole = rf"(\d+|[1-9]\d?\d?({thousands_gap(mark)}\d\d\d)+)"
    return rf"({whole}|{whole}?[{mark}]\d+([eE][-+]?\d\d?)?)"


def thousands_gap(mark: str) -> str:
    return rf"[{'.' if mark == ',' else ','}\pZ'']"


def _mark_vote(trusts_points: bool) -> str:
    unclear = THOUSANDS_OR_DECIMALS.format(marks=".,")
    return f"""case
        when not contains(c, ',') and not contains(c, '.') then null
        when regexp_full_match(c, '{SIGN}{unclear}')
            then if({trusts_points} and contains(c, '.'), null, '{UNCLEAR}')
        when regexp_full_match(c, '{SIGN}{spelled_number(".")}') then '.'
        when regexp_full_match(c, '{SIGN}{spelled_number(",")}') then ','
    end"""


_ZONE_VOTE = rf"""case
    when regexp_matches(c, '{CLOCK}{ZONE}$') then 'zoned' when regexp_matches(c, '\d') then 'local'
end"""
_ORDER_VOTE = f"""case
    when try_cast(regexp_extract(c, '^{YEAR_LAST}', 1) as integer) > 12 then 'day'
    when try_cast(regexp_extract(c, '^{YEAR_LAST}', 2) as integer) > 12 then 'month'
    when regexp_matches(c, '^{YEAR_LAST}') then '{UNCLEAR}'
end"""
