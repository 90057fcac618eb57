"""SQL that reads a column's cells as numbers, times or text. A cell that is none of them stops the query."""

import re
from dataclasses import dataclass

from survhouse.ingest.cell_faults import fault
from survhouse.ingest.conventions import (
    CLOCK,
    THOUSANDS_OR_DECIMALS,
    UNCLEAR,
    YEAR_LAST,
    ZONE,
    Conventions,
    spelled_number,
    thousands_gap,
)
from survhouse.ingest.scan import literal

TOTALS = r"(?i)((grand |sub)?totals?|sum|mean|average):?"
DATE = r"^(\d{1,4}[-/.]\d\d?[-/.]\d{2,4}($|[ T,])|\d\d?[- ]?\pL{3,9}[- ]?\d{2,4}($|[ :])|\d\d?:\d\d($|:))"

_ISO = r"\d{4}[-/]\d\d?[-/]\d\d?([ T]\d\d?:\d\d(:\d\d(\.\d+)?)?)?"
_PUNCTUATED = r"[-+]?(\d+[.,\pZ''])*\d+[.,]\d+"
_TRUTHS = ("true", "True", "TRUE", "false", "False", "FALSE")
_NAMED_MONTHS = ["%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"]


@dataclass(frozen=True)
class ColumnReader:
    """Each reading tries the common, cheap form first."""

    position: int
    type: str  # DuckDB's name for the column's type in the file, or `duration` for a number of seconds
    conventions: Conventions

    @property
    def raw(self) -> str:
        return f"c{self.position}"

    @property
    def written(self) -> str:
        return self.raw if self.type == "varchar" else f"cast({self.raw} as varchar)"

    @property
    def bare(self) -> str:
        return rf"regexp_replace({self.written}, '^[\pZ\pC]+|[\pZ\pC]+$', '', 'g')"

    @property
    def is_missing(self) -> str:
        return f"lower({self.bare}) in ({', '.join(map(literal, self.conventions.missing_values))})"

    @property
    def is_numeric(self) -> bool:
        return bool(
            re.fullmatch("u?(tiny|small|big|huge)?int(eger)?|double|float|decimal|duration", self.type)
        )

    @property
    def has_zones(self) -> bool:
        if self.type == "varchar":
            return self.conventions.has_zones
        return "tz" in self.type or "zone" in self.type

    @property
    def plain_number(self) -> str:
        """Null unless the cell is a number as a program writes it."""
        # As text, a 32-bit 0.21 is 0.21 and not 0.20999999.
        cell = self.raw if self.is_numeric and self.type != "float" else self.written
        barred = "_" if self.type == "varchar" else ""  # DuckDB would read 1_2 as 12
        if barred and self.conventions.decimal_mark in (",", UNCLEAR):
            barred += "."
        if barred and self.conventions.decimal_mark == ",":
            cell = f"replace({cell}, ',', '.')"
        number = f"try_cast({cell} as double)"
        conditions = [f"isfinite({number})", *(f"not contains({self.raw}, '{sign}')" for sign in barred)]
        return f"case when {' and '.join(conditions)} then {number} end"

    def text(self) -> str:
        """Without blanks or control characters around it, and with accents in one form."""
        cell = self.written
        return f"""case
            when {cell} >= '!' and {cell}[-1] >= '!' and strlen({cell}) = length({cell}) then {cell}
            when {self.bare} != '' then nfc_normalize({self.bare})
        end"""

    def category(self) -> str:
        """A no-break space or a line break within it is a space."""
        spaced = rf"regexp_replace({self.bare}, '[\s\pZ]+', ' ', 'g')"
        return f"""case
            when {self._is_tidy} then {self.written}
            when not {self.is_missing} then nfc_normalize({spaced})
        end"""

    def id(self, is_key: bool) -> str:
        """Text, so that leading zeros stay. 12.0 is 12, as pandas saves a column that has gaps."""
        key_checks = f"""
            when ({self.is_missing}) is not false then {self.fault("blank")}
            when regexp_full_match({self.bare}, '{TOTALS}') then {self.fault("totals")}"""
        return rf"""case {key_checks if is_key else ""}
            when not contains({self.written}, '.') then {self.text()}
            when regexp_full_match({self.bare}, '\d\.\d+[eE]\+\d+') then {self.fault("rounded")}
            else regexp_replace({self.bare}, '^(\d+)\.0+$', '\1')
        end"""

    def number(self, strays: str = "stop", is_plain: bool = False) -> str:
        """A bound, such as <0.02 or 90+, counts as its number.

        Any other word may `stop` the query, be `missing` (NaN, to be counted), or be `expected` (null).
        """
        unbounded = f"regexp_replace({self.bare}, '^[<>≤≥]=? *|[+]$', '', 'g')"
        digits, mark = f"replace({unbounded}, '\u2212', '-')", self.conventions.decimal_mark
        pattern, spelled = r"\d*\.?\d+([eE][-+]?\d\d?)?", digits
        if mark in (".", ","):
            pattern = spelled_number(mark)
            spelled = f"replace(regexp_replace({digits}, '{thousands_gap(mark)}', '', 'g'), ',', '.')"
        is_unclear = f"regexp_full_match({digits}, '[-+]?{THOUSANDS_OR_DECIMALS.format(marks='.')}')"
        bad_mark = "null" if strays == "expected" else self.fault("mark")
        stray = {"stop": self.fault("number"), "missing": "'nan'::double", "expected": "null"}[strays]
        number = f"""coalesce({self.plain_number}, case
            when {self.raw} is null then null
            when {self.is_missing} then null
            when {mark == UNCLEAR and self.type == "varchar"} and {is_unclear} then {bad_mark}
            when regexp_full_match({digits}, '[-+]?{pattern}') then cast({spelled} as double)
            when lower({self.bare}) in ('true', 'false') then ({self.bare} ilike 't%')::double
            when regexp_full_match({digits}, '{_PUNCTUATED}') then {bad_mark}
            else {stray}
        end)"""
        number = self.plain_number if is_plain else number  # the long form is slow to plan by the thousand
        if strays == "expected":  # most cells are words, and a failed cast is slow
            starts_with_letter = f"{self.written} between 'A' and '{{' and {self.written} not in {_TRUTHS}"
            number = f"if({starts_with_letter}, null, {number})"
        words = self.conventions.missing_values
        codes = [float(word) for word in words if re.fullmatch(r"-?\d+(\.\d+)?", word)]
        return f"list_filter([{number}], lambda x: x not in {codes})[1]" if codes else number

    def time(self, is_day_end: bool) -> str:
        """A time with a zone becomes UTC. With `is_day_end`, a bare date is the last second of its day."""
        if self.type.startswith("timestamp"):
            return f"make_timestamp(epoch_us({self.raw}::{'timestamptz' if self.has_zones else 'timestamp'}))"
        text, day_end = self.bare, f"to_seconds({86399 if is_day_end else 0})"
        zoned = f"regexp_full_match({text}, '{_ISO.removesuffix('?')}{ZONE}')"
        if self.has_zones:
            readings = [
                f"case when {zoned} then make_timestamp(epoch_us(try_cast({text} as timestamptz))) end"
            ]
        else:
            readings = [
                f"""case
                    when {self.written} like '____-__-_____:__:__' then try_cast({self.written} as timestamp)
                    when {self.raw} is null then null
                    when regexp_full_match({text}, '{_ISO}')
                        then try_cast({text} as timestamp) + if({text} like '%:%', to_seconds(0), {day_end})
                    else {self._local_day} + {self._clock(day_end)}
                end"""
            ]
        form = self.conventions.date_format
        if form and (not self.has_zones or re.search("[zZ]|UTC", form)):
            rest = "" if re.search("%-?[HI]|%[TXc]", form) else f"+ {day_end}"
            readings.insert(0, f"{_parsed(text, [form])} {rest}")
        return f"""coalesce({", ".join(readings)}, case
            when {self.raw} is null or {self.is_missing} then null
            when regexp_full_match({text}, '-?\\d+([.,]\\d+)?') then {self.fault("serial")}
            when regexp_matches({text}, '{CLOCK}{ZONE}$') != {self.has_zones} then {self.fault("zone")}
            when regexp_matches({text}, '^{YEAR_LAST}') then {self.fault("order")}
            else {self.fault("time")}
        end)"""

    def fault(self, kind: str) -> str:
        return fault(kind, self.position, self.written)

    @property
    def _is_tidy(self) -> str:
        """Visible ASCII alone, and not missing: no more need be done to it."""
        missing = ", ".join(map(literal, self.conventions.missing_values))
        return f"regexp_full_match({self.written}, '[!-~]+') and lower({self.written}) not in ({missing})"

    @property
    def _local_day(self) -> str:
        """The day of 25/03/2024, 25 March 2024, or SAS's 25MAR2024 and 25MAR24, before any clock time."""
        day = rf"regexp_replace(regexp_replace({self.bare}, '[ T:,]+{CLOCK}$', ''), '[-/., ]+', ' ', 'g')"
        day_first, month_first = (_parsed(day, [form]) for form in ("%d %m %Y", "%m %d %Y"))
        numeric = {"day": day_first, "month": month_first}.get(
            self.conventions.first_in_date, f"case when {day_first} = {month_first} then {day_first} end"
        )
        return f"coalesce({numeric}, {_parsed(day, ['%d%b%y', '%d%b%Y', *_NAMED_MONTHS])})"

    def _clock(self, if_absent: str) -> str:
        clock = f"replace(regexp_extract({self.bare}, '[ T:,]({CLOCK})$', 1), ' ', '')"
        forms = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M%p", "%I:%M:%S%p"]
        return f"if({clock} = '', {if_absent}, try_strptime({clock}, {forms}) - timestamp '1900-01-01')"


def _parsed(text: str, forms: list[str]) -> str:
    time = f"make_timestamp(epoch_us(try_strptime({text}, [{', '.join(map(literal, forms))}])))"
    return f"case when year({time}) > 999 then {time} end"  # %Y would take 24 for a year
