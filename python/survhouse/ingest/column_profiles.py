"""Count the forms of a column's cells, to tell numbers from categories and both from ids."""

from dataclasses import dataclass
from typing import Any

import duckdb

from survhouse.ingest.column_reader import DATE, ColumnReader
from survhouse.ingest.conventions import Conventions

MAX_CATEGORIES = 1_000
MAX_CATEGORY_CHARACTERS = 60  # on average
FEW = 5  # fewer values than this say nothing by being all different

_DIGITS = r"\pN[\pN.,\pZ'']*"
_BOUND = rf"[<>≤≥]=? *[-\x{{2212}}]?\.?{_DIGITS}|{_DIGITS}\+"
_BAND = rf"[(\[]?\D?{_DIGITS}(-|\x{{2013}}|to) ?\D?{_DIGITS}[)\]]?|[(\[][-\pN.]+, ?[-\pN.]+[)\]]"
_DRESSED_NUMBER = rf"[^\pL\pN]{{0,2}}{_DIGITS}([eE][-+]\d+)?[^\pL\pN]{{0,2}}|(?i)true|false"
_NUMBER_WITH_UNIT = r"-?[\d.,]+ ?([^\d\s.,+-]\S{0,7})"


@dataclass(frozen=True)
class Profile:
    """Counts of a column's filled cells, by form. Anything like $12 or 1,5 is meant as a number."""

    numbers: int = 0
    different_numbers: float = 0  # at most
    bounds: int = 0  # such as <65 and 90+
    bands: int = 0  # such as 20-50
    dates: int = 0
    words: int = 0
    different_others: int = 0
    characters: float = 0
    has_leading_zeros: bool = False
    is_one_width: bool = False  # whole numbers, all with as many digits
    has_one_unit: bool = False
    is_plain: bool = True  # every cell is a plain number or missing

    @property
    def filled(self) -> int:
        return self.numbers + self.bounds + self.bands + self.dates + self.words

    @property
    def is_only_numbers(self) -> bool:
        """Then any part of the column holds numbers too."""
        return self.numbers == self.filled and not self.has_leading_zeros

    @property
    def holds_numbers(self) -> bool:
        """Mostly numbers are numbers, whatever the rest is, unless they are codes or the ends of bands."""
        if self.has_one_unit and self.different_others >= FEW:
            return True
        if (self.has_leading_zeros and self.is_one_width) or (
            self.bands and self.different_numbers <= 2 * FEW
        ):
            return False
        strays = self.filled - self.numbers - self.bounds
        return self.numbers >= max(strays, 1) or self.different_numbers > self.different_others

    @property
    def holds_ids_or_prose(self) -> bool:
        different = self.different_numbers + self.different_others
        is_mostly_different = FEW <= self.filled <= different or 2 * FEW <= different > self.filled / 2
        return is_mostly_different or different > MAX_CATEGORIES or self.characters > MAX_CATEGORY_CHARACTERS


def profiles(con: duckdb.DuckDBPyConnection, cells: str, conventions: Conventions) -> dict[Any, Profile]:
    """By `name`, from a relation with that and a cell's text, `c0`. An empty column has none."""
    cell = ColumnReader(0, "varchar", conventions)
    found = con.execute(rf"""
        with grouped as ( -- a column's plain numbers make one group, for speed
            select
                name,
                case when number is null or (c0 like '0_%' and number >= 1) then c0 end as c0,
                count(*) as n,
                min(number) as low,
                max(number) as high,
                min(length(c0)) as shortest,
                max(length(c0)) as longest,
                bool_and(number = floor(number)) as is_whole
            from (select *, {cell.plain_number} as number from {cells})
            group by 1, 2
        ),
        judged as (
            select
                *,
                {cell.bare} as text,
                case
                    when c0 is null then 'number'
                    when regexp_matches(text, '{DATE}') then 'date'
                    when regexp_full_match(text, '{_BOUND}') then 'bound'
                    when regexp_full_match(text, '{_BAND}') then 'band'
                    when regexp_full_match(text, '{_DRESSED_NUMBER}') then 'number'
                    else 'word'
                end as form,
                if(c0 notnull or high = low, 1, if(is_whole, least(n, high - low + 1), n)) as different
            from grouped
            where c0 is null or not {cell.is_missing}
        )
        select
            name,
            sum(if(form = 'number', n, 0)),
            sum(if(form = 'number', different, 0)),
            sum(if(form = 'bound', n, 0)),
            sum(if(form = 'band', n, 0)),
            sum(if(form = 'date', n, 0)),
            sum(if(form = 'word', n, 0)),
            count(distinct lower(text)) filter (form != 'number'),
            coalesce(sum(n * length(text)) / sum(n), 0),
            bool_or(regexp_full_match(coalesce(text, ''), '0\d\d+')),
            bool_and(is_whole)
                and min(shortest) filter (form = 'number') = max(longest) filter (form = 'number'),
            bool_and(regexp_full_match(coalesce(text, ''), '{_NUMBER_WITH_UNIT}'))
                and count(distinct regexp_extract(text, '{_NUMBER_WITH_UNIT}', 1)) = 1,
            bool_and(c0 is null)
        from judged
        group by name
    """).fetchall()
    return {name: Profile(*counts) for name, *counts in found}
