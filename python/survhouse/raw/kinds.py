"""Decide whether a column that nobody declared holds numbers, categories or neither."""

from collections.abc import Sequence
from dataclasses import dataclass

import duckdb

from survhouse.raw.cells import Cell

MAX_CATEGORIES = 1_000
MAX_CATEGORY_CHARACTERS = 60  # on average
FEW = 5  # fewer values than this say nothing by being all different
COUNTER_ROWS = 20

_DATE = r"^(\d{1,4}[-/.]\d\d?[-/.]\d{2,4}($|[ T])|\d\d?[- ]\pL{3,9}[- ]\d{2,4}|\d\d?:\d\d($|:))"
_DRESSED_NUMBER = r"[^\pL\pN]{0,2}\pN[\pN.,\pZ'']*[^\pL\pN]{0,2}|(?i)true|false"
_NUMBER_WITH_UNIT = r"-?[\d.,]+ ?([^\d\s.,-]\S{0,7})"


@dataclass(frozen=True)
class Profile:
    """Counts of a column's cells. `words` are those that are not missing and look nothing like a number."""

    numbers: int = 0
    different_numbers: int = 0
    padded: int = 0  # whole numbers with a leading zero
    is_counter: bool = False
    words: int = 0
    different_words: int = 0
    dates: int = 0
    has_one_unit: bool = False
    characters: float = 0

    @property
    def kind(self) -> str:
        """`number`, `category`, or what it is instead. Mostly numbers are numbers, whatever else is there."""
        filled, different = self.numbers + self.words, self.different_numbers + self.different_words
        if self.dates * 2 > filled:
            return "dates"
        if self.is_counter and filled >= COUNTER_ROWS:
            return "a row number"
        is_mostly_numbers = self.numbers >= self.words or self.different_numbers > self.different_words
        if (is_mostly_numbers and not self.padded) or (self.has_one_unit and different >= FEW):
            return "number"
        if self.characters > MAX_CATEGORY_CHARACTERS:
            return "free text"
        if different > MAX_CATEGORIES or FEW <= filled <= different or 2 * FEW <= different > filled / 2:
            return "ids or free text"
        return "category"


def profiles(con: duckdb.DuckDBPyConnection, rows: str, cells: Sequence[Cell]) -> dict[int, Profile]:
    """By position; an empty column has none. Plain numbers are summed up as one group, for speed."""
    if not cells:
        return {}
    cell = Cell(0, "varchar", cells[0].options)
    found = con.execute(rf"""
        with stacked as (
            select name, c0, {cell.plain_number} as number
            from (select {", ".join(f"{each.raw}::varchar as {each.raw}" for each in cells)} from {rows})
            unpivot (c0 for name in (columns(*)))
        ),
        grouped as (
            select
                name,
                case when number is null or (c0 like '0_%' and number >= 1 and number % 1 = 0) then c0 end as c0,
                count(*) as n,
                min(number) as low,
                max(number) as high,
                sum(number) as total,
                bool_and(number % 1 = 0) as is_whole
            from stacked
            group by 1, 2
        ),
        judged as (
            select
                *,
                {cell.text} as text,
                regexp_matches(text, '{_DATE}') as is_date,
                c0 is null or (regexp_full_match(text, '{_DRESSED_NUMBER}') and not is_date) as is_number
            from grouped
            where c0 is null or not {cell.is_missing}
        )
        select
            name[2:]::integer,
            coalesce(sum(n) filter (is_number), 0),
            coalesce(sum(if(c0 is null, least(n, if(is_whole, high - low + 1, if(high > low, n, 1))), 1)) filter (is_number), 0),
            coalesce(sum(n) filter (regexp_full_match(text, '0\d+')), 0),
            bool_and(c0 is null and is_whole and low <= 1 and high - low + 1 = n and total = n * (low + high) / 2),
            coalesce(sum(n) filter (not is_number), 0),
            count(*) filter (not is_number),
            coalesce(sum(n) filter (is_date), 0),
            bool_and(regexp_full_match(coalesce(text, ''), '{_NUMBER_WITH_UNIT}'))
                and count(distinct regexp_extract(text, '{_NUMBER_WITH_UNIT}', 1)) = 1,
            coalesce(sum(n * length(text)) / sum(n), 0)
        from judged
        group by name
    """).fetchall()
    return {position: Profile(*counts) for position, *counts in found}
