"""Tell from its cells whether a column holds numbers, categories or neither."""

from collections.abc import Sequence
from dataclasses import dataclass

import duckdb

from survhouse.ingest.cells import Cell

NUMBERS, CATEGORIES = "numbers", "categories"
MAX_CATEGORIES = 1_000
MAX_CATEGORY_CHARACTERS = 60  # on average
FEW = 5  # fewer values than this say nothing by being all different
ENOUGH_ROWS = 20  # to tell a counter or a copy from chance
COMPARED_ROWS = 5_000

_DATE = r"^(\d{1,4}[-/.]\d\d?[-/.]\d{2,4}($|[ T])|\d\d?[- ]\pL{3,9}[- ]\d{2,4}|\d\d?:\d\d($|:))"
_DRESSED_NUMBER = r"[^\pL\pN]{0,2}\pN[\pN.,\pZ'']*([eE][-+]\d+)?[^\pL\pN]{0,2}|(?i)true|false"
_NUMBER_WITH_UNIT = r"-?[\d.,]+ ?([^\d\s.,-]\S{0,7})"


@dataclass(frozen=True)
class Profile:
    """Counts of a column's cells. `words` are those that are not missing and look nothing like a number."""

    numbers: int = 0
    different_numbers: float = 0  # at most
    words: int = 0
    different_words: int = 0
    dates: int = 0
    characters: float = 0
    is_padded: bool = False  # whole numbers of one width with leading zeros, which are codes
    has_one_unit: bool = False
    is_counter: bool = False
    is_plain: bool = True  # every cell is a plain number or missing
    has_lookalikes: bool = False  # words that differ only by letter case or a final period

    @property
    def has_few_values(self) -> bool:
        return self.different_numbers + self.different_words <= MAX_CATEGORIES

    @property
    def kind(self) -> str:
        """NUMBERS, CATEGORIES, or what it is instead. Mostly numbers are numbers, whatever the rest is."""
        filled, different = self.numbers + self.words, self.different_numbers + self.different_words
        if self.dates * 2 > filled:
            return "dates"
        is_mostly_numbers = self.numbers >= self.words or self.different_numbers > self.different_words
        if (is_mostly_numbers and not self.is_padded) or (self.has_one_unit and different >= FEW):
            return NUMBERS
        if self.characters > MAX_CATEGORY_CHARACTERS:
            return "free text"
        if different > MAX_CATEGORIES or FEW <= filled <= different or 2 * FEW <= different > filled / 2:
            return "ids or free text"
        return CATEGORIES


def profiles(con: duckdb.DuckDBPyConnection, rows: str, cells: Sequence[Cell]) -> dict[int, Profile]:
    """By position; an empty column has none. A column's plain numbers make one group, for speed."""
    if not cells:
        return {}
    cell = Cell(0, "varchar", cells[0].options)
    found = con.execute(rf"""
        with grouped as (
            select
                position,
                case when number is null or (c0 like '0_%' and number >= 1) then c0 end as c0,
                count(*) as n,
                min(number) as low,
                max(number) as high,
                sum(number) as total,
                min(length(c0)) as shortest,
                max(length(c0)) as longest,
                bool_and(number = floor(number)) as is_whole
            from {_stacked(rows, cells)}
            group by 1, 2
        ),
        judged as (
            select
                *,
                {cell.bare} as text,
                regexp_matches(text, '{_DATE}') as is_date,
                c0 is null or (regexp_full_match(text, '{_DRESSED_NUMBER}') and not is_date) as is_number,
                if(c0 notnull or high = low, 1, if(is_whole, least(n, high - low + 1), n)) as different
            from grouped
            where c0 is null or not {cell.is_missing}
        )
        select
            position,
            sum(if(is_number, n, 0)),
            sum(if(is_number, different, 0)),
            sum(if(is_number, 0, n)),
            count(*) filter (not is_number),
            sum(if(is_date, n, 0)),
            coalesce(sum(n * length(text)) / sum(n), 0),
            bool_or(regexp_full_match(coalesce(text, ''), '0\d\d+'))
                and bool_and(is_whole) and min(shortest) filter (is_number) = max(longest) filter (is_number),
            bool_and(regexp_full_match(coalesce(text, ''), '{_NUMBER_WITH_UNIT}'))
                and count(distinct regexp_extract(text, '{_NUMBER_WITH_UNIT}', 1)) = 1,
            bool_and(n >= {ENOUGH_ROWS} and is_whole and high - low + 1 = n and 2 * total = n * (low + high)),
            bool_and(c0 is null),
            count(distinct text) > count(distinct rtrim(lower(text), '.'))
        from judged
        group by position
    """).fetchall()
    return {position: Profile(*counts) for position, *counts in found}


def copies(con: duckdb.DuckDBPyConnection, rows: str, cells: Sequence[Cell], original: Cell) -> list[int]:
    """The positions of columns that repeat the original's numbers, perhaps in another unit."""
    if not cells:
        return []
    first_rows = f"(select *, {original.plain_number} as original from {rows} limit {COMPARED_ROWS})"
    found = con.execute(f"""
        select position from {_stacked(first_rows, cells, besides="original,")}
        where abs(number) < 1e18 and abs(original) < 1e18
        group by position
        having count(*) >= {ENOUGH_ROWS} and corr(number, original) between 0.9999 and 2
            and abs(regr_intercept(number, original)) < avg(number) / 100
    """).fetchall()
    return [position for (position,) in found]


def relabellings(
    con: duckdb.DuckDBPyConnection, rows: str, cells: Sequence[Cell], original: Cell, key: Cell
) -> list[int]:
    """The positions of columns whose values pair off with the original's, as Dead and Alive with 1 and 0."""
    if not cells:
        return []
    # Not the first rows: a file sorted by its outcome has one outcome there.
    labelled = f"select *, {original.written} as label from {rows}"
    some_rows = f"({labelled} order by hash({key.raw}) limit {COMPARED_ROWS})"
    found = con.execute(f"""
        select position from (
            select position, c0, label, count(*) as n from {_stacked(some_rows, cells, besides="label,")}
            where label is not null
            group by all
        )
        group by position
        having sum(n) >= {ENOUGH_ROWS} and count(*) filter (n >= {FEW}) > 1
            and count(distinct c0) = count(*) and count(distinct label) = count(*)
    """).fetchall()
    return [position for (position,) in found]


def _stacked(rows: str, cells: Sequence[Cell], besides: str = "") -> str:
    """One row per filled cell, so that the query does not grow with the columns."""
    texts = ", ".join(f'{cell.written} as "{cell.position}"' for cell in cells)
    number = Cell(0, "varchar", cells[0].options).plain_number
    return f"""(
        select * replace (position::integer as position), {number} as number
        from (select {besides} {texts} from {rows}) unpivot (c0 for position in (columns('^[0-9]')))
    )"""
