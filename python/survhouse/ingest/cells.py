"""SQL that reads a sheet's cell as a number, a time or text. A cell that is none of them stops the query."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from survhouse.ingest.scan import literal

MISSING = ("", "na", "n/a", "nan", "null", "#n/a")
FAULT = re.compile(r"Invalid Input Error: bad (\w+) in column (\d+): (.*)", re.DOTALL)

_ISO = r"\d{4}[-/]\d\d?[-/]\d\d?([ T]\d\d?:\d\d(:\d\d(\.\d+)?)?)?"
_ZONED = _ISO.removesuffix("?") + r" ?(Z|UTC|[-+]\d\d(:?\d\d)?)"
_SUMMARY = r"(?i)((grand |sub)?totals?|sum|mean|average):?"
_PUNCTUATED = r"[-+]?(\d+[.,\pZ''])*\d+[.,]\d+"


@dataclass(frozen=True)
class Cell:
    """Each reading tries the common, cheap form first."""

    position: int
    type: str  # DuckDB's name for the column's type in the file
    options: Mapping[str, Any]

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
    def is_filled(self) -> str:
        return f"({self.written} >= '!' or {self.bare} != '')"

    @property
    def is_missing(self) -> str:
        return f"lower({self.bare}) in ({', '.join(map(literal, self._missing_values))})"

    @property
    def plain_number(self) -> str:
        """Null unless the cell is a number as a program writes it."""
        is_numeric = re.fullmatch("u?(tiny|small|big|huge)?int(eger)?|double|decimal", self.type)
        # As text, a 32-bit 0.21 is 0.21 and not 0.20999999.
        number = f"try_cast({self.raw if is_numeric else self.written} as double)"
        conditions = [f"isfinite({number})"]
        if self.type == "varchar":
            conditions.append(f"not contains({self.raw}, '_')")  # DuckDB would read 1_2 as 12
            if self.options.get("decimal_mark") == ",":
                conditions.append(f"not contains({self.raw}, '.')")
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
        return f"case when not {self.is_missing} then nfc_normalize({spaced}) end"

    def id(self, is_key: bool) -> str:
        """Text, so that leading zeros stay. 12.0 is 12, as pandas saves a column that has gaps."""
        key_checks = f"""
            when {self.is_filled} is not true then {self._fault("blank")}
            when regexp_full_match({self.bare}, '{_SUMMARY}') then {self._fault("summary")}"""
        return rf"""case {key_checks if is_key else ""}
            when not contains({self.written}, '.') then {self.text()}
            when regexp_full_match({self.bare}, '\d\.\d+[eE]\+\d+') then {self._fault("rounded")}
            else regexp_replace({self.bare}, '^(\d+)\.0+$', '\1')
        end"""

    def number(self, is_plain: bool = False) -> str:
        """A bound, such as <0.02, counts as its number. A stray word that may pass is NaN, to be counted."""
        digits = f"replace(regexp_replace({self.bare}, '^[<>≤≥]=? *', ''), '\u2212', '-')"
        pattern, spelled = r"[-+]?\d*\.?\d+([eE][-+]?\d\d?)?", digits
        if mark := self.options.get("decimal_mark"):
            gap = rf"[{'.' if mark == ',' else ','}\pZ'']"
            whole = rf"(\d+|[1-9]\d?\d?({gap}\d\d\d)+)"
            pattern = rf"[-+]?({whole}|{whole}?[{mark}]\d+([eE][-+]?\d\d?)?)"
            spelled = f"replace(regexp_replace({digits}, '{gap}', '', 'g'), ',', '.')"
        may_pass = self.options.get("stray_words") == "missing"
        number = f"""coalesce({self.plain_number}, case
            when {self.raw} is null or {self.is_missing} then null
            when regexp_full_match({digits}, '{pattern}') then cast({spelled} as double)
            when lower({self.bare}) in ('true', 'false') then ({self.bare} ilike 't%')::double
            when regexp_full_match({digits}, '{_PUNCTUATED}') then {self._fault("mark")}
            else {"'nan'::double" if may_pass else self._fault("number")}
        end)"""
        number = self.plain_number if is_plain else number  # the long form is slow to plan by the thousand
        codes = [float(word) for word in self._missing_values if re.fullmatch(r"-?\d+(\.\d+)?", word)]
        return f"list_filter([{number}], lambda x: x not in {codes})[1]" if codes else number

    def time(self, is_day_end: bool) -> str:
        """A time with a zone becomes UTC. With `is_day_end`, a bare date is the last second of its day."""
        if self.type.startswith("timestamp"):
            is_zoned = "tz" in self.type or "zone" in self.type
            return f"make_timestamp(epoch_us({self.raw}::{'timestamptz' if is_zoned else 'timestamp'}))"
        text, day = self.bare, f"to_seconds({86399 if is_day_end else 0})"
        own = "null"
        if form := self.options.get("date_format"):
            parsed = f"make_timestamp(epoch_us(try_strptime({text}, {literal(form)})))"
            rest = "" if re.search("%-?[HI]|%[TXc]", form) else f"+ {day}"
            own = f"case when year({parsed}) > 999 then {parsed} {rest} end"  # %Y would take 24 for a year
        return f"""coalesce({own}, case
            when {self.written} like '____-__-_____:__:__' then try_cast({self.written} as timestamp)
            when regexp_full_match({text}, '{_ISO}')
                then try_cast({text} as timestamp) + if(contains({text}, ':'), to_seconds(0), {day})
            when regexp_full_match({text}, '{_ZONED}')
                then make_timestamp(epoch_us(try_cast({text} as timestamptz)))
        end, case when not {self.is_missing} then {self._fault("time")} end)"""

    @property
    def _missing_values(self) -> list[str]:
        return [*MISSING, *(word.lower() for word in self.options.get("missing_values") or [])]

    def _fault(self, kind: str) -> str:
        return f"error(concat('bad {kind} in column {self.position}: ', {self.written}))"


def explain(kind: str, content: str) -> str:
    """What is wrong with a cell, and the remedy. Its digits are hidden: they could be an id or a date."""
    content = content.strip()
    shape = repr((content if content == "#DIV/0!" else re.sub(r"\d", "#", content))[:20])
    if kind == "time" and re.fullmatch(r"\d{1,6}([.,]\d+)?", content):
        return "holds a number, such as a spreadsheet's serial date. Write it like 2150-03-04 05:06:07."
    return {
        "number": f"holds {shape} where a number belongs. Write a plain number, such as -1234.5, "
        "list the word in the setting missing_values, or set stray_words to missing. "
        "Remove any row of units.",
        "mark": f"is written like {shape}, where a comma or point could mark decimals or thousands. "
        "Set decimal_mark to the one that marks decimals, ',' or '.', and use it throughout.",
        "time": f"holds a date or time written like {shape}. Write it like 2150-03-04 05:06:07, "
        "or set date_format, as in '%d/%m/%Y %H:%M'.",
        "blank": "is empty. Fill it in, or remove the row if it holds units, totals or a note.",
        "summary": f"is {shape}, so this is a row of totals. Remove it.",
        "rounded": f"is written like {shape}: a spreadsheet has rounded the id. Export the ids as text.",
    }[kind]
