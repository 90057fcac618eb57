"""SQL that reads a sheet's cell as a number, a time or text. A cell that is none of them stops the query."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from survhouse.raw.scan import literal

MISSING = ("", "na", "n/a", "nan", "null", "#n/a")
FAULT = re.compile(r"bad (\w+) in column (\d+): (.*)", re.DOTALL)

_ISO = r"\d{4}[-/]\d\d?[-/]\d\d?([ T]\d\d?:\d\d(:\d\d(\.\d+)?)?)?"
_ZONE = r".*:\d\d(\.\d+)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)"
_SUMMARY = "'total', 'totals', 'total:', 'grand total', 'subtotal', 'sum', 'mean', 'average'"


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
    def trimmed(self) -> str:
        return f"nullif(trim({self.raw}::varchar), '')"

    @property
    def text(self) -> str:
        """Without blanks or control characters around it, and with accents in one form."""
        cleaned = rf"nfc_normalize(regexp_replace({self.trimmed}, '^[\pZ\pC]+|[\pZ\pC]+$', '', 'g'))"
        is_clean = f"ascii({self.trimmed}) > 32 and ascii({self.trimmed}[-1]) > 32 and strlen({self.trimmed}) = length({self.trimmed})"
        return f"case when {is_clean} then {self.trimmed} else nullif({cleaned}, '') end"

    @property
    def is_missing(self) -> str:
        words = [*MISSING, *(word.lower() for word in self.options.get("missing_values") or [])]
        return f"lower(coalesce({self.text}, '')) in ({', '.join(map(literal, words))})"

    @property
    def plain_number(self) -> str:
        """Null unless the cell is a number as a program writes it."""
        number = f"try_cast({self.raw if self._is_numeric else self.raw + '::varchar'} as double)"
        conditions = [f"isfinite({number})"]
        if self.type == "varchar":
            conditions.append(f"not contains({self.raw}, '_')")  # DuckDB would read 1_2 as 12
            if self.options.get("decimal_mark") == ",":
                conditions.append(f"not contains({self.raw}, '.')")
        for word in self.options.get("missing_values") or []:
            if re.fullmatch(r"-?\d+(\.\d+)?", word):
                conditions.append(f"{number} != {float(word)}")
        return f"case when {' and '.join(conditions)} then {number} end"

    def number(self) -> str:
        """With `stray_words: missing` a word is NaN, so that staging can count it."""
        # A bound, such as <0.02 or >89, counts as its number.
        spelled = f"replace(regexp_replace({self.text}, '^[<>≤≥]=? *', ''), '\u2212', '-')"
        pattern, digits = r"[-+]?\d*\.?\d+", spelled
        if mark := self.options.get("decimal_mark"):
            group = rf"[{'.' if mark == ',' else ','}\pZ'']"
            pattern = rf"[-+]?((\d*|[1-9]\d?\d?({group}\d\d\d)+)[{mark}]\d+([eE][-+]?\d\d?)?|\d+|[1-9]\d?\d?({group}\d\d\d)+)"
            digits = f"replace(regexp_replace({spelled}, '{group}', '', 'g'), ',', '.')"
        stray = self._fault("number")
        if self.options.get("stray_words") == "missing":  # but a number in another form is never a word
            stray = rf"case when regexp_full_match({spelled}, '[-+]?\d[\d.,\pZ]*,[\d.]+') then {stray} else 'nan'::double end"
        codes = [
            float(word)
            for word in self.options.get("missing_values") or []
            if re.fullmatch(r"-?\d+(\.\d+)?", word)
        ]
        number = f"""coalesce({self.plain_number}, case
            when {self.raw} is null then null
            when {self.is_missing} then null
            when regexp_full_match({spelled}, '{pattern}') then cast({digits} as double)
            when lower({self.text}) in ('true', 'false') then (lower({self.text}) = 'true')::double
            else {stray}
        end)"""
        return f"list_filter([{number}], lambda x: x not in {codes})[1]" if codes else number

    def time(self, is_day_end: bool) -> str:
        """Times with a zone become UTC. With `is_day_end`, a bare date means the last second of its day."""
        if self.type.startswith("timestamp"):
            return f"make_timestamp(epoch_us({self.raw}))"
        day_end = f"to_seconds({86399 if is_day_end else 0})"
        text, own = self.text, "null"
        if form := self.options.get("date_format"):
            own = f"make_timestamp(epoch_us(try_strptime({text}, {literal(form)})))"
            own = f"case when year({own}) > 999 then {own}{'' if re.search('%-?[HI]|%[TXc]', form) else ' + ' + day_end} end"
        return f"""coalesce({own}, case
            when {self.raw}::varchar like '____-__-_____:__:__' then try_cast({self.raw}::varchar as timestamp)
            when regexp_full_match({text}, '{_ISO}')
                then try_cast({text} as timestamp) + if(contains({text}, ':'), to_seconds(0), {day_end})
            when regexp_matches({text}, '^{_ISO}') and regexp_full_match({text}, '{_ZONE}')
                then make_timestamp(epoch_us(try_cast({text} as timestamptz)))
        end, case when not {self.is_missing} then {self._fault("time")} end)"""

    def id(self, is_key: bool) -> str:
        """Text, so that leading zeros stay. 12.0 is 12, as a column with gaps is saved by pandas."""
        if self._is_numeric and "int" in self.type and not is_key:
            return f"{self.raw}::varchar"
        checks = f"""
            when {self.text} is null then {self._fault("blank")}
            when lower({self.text}) in ({_SUMMARY}) then {self._fault("summary")}"""
        return rf"""case {checks if is_key else ""}
            when not contains({self.raw}::varchar, '.') then {self.text}
            when regexp_full_match({self.text}, '\d\.\d+[eE]\+\d+') then {self._fault("rounded")}
            else regexp_replace({self.text}, '^(\d+)\.0+$', '\1')
        end"""

    def category(self) -> str:
        return f"case when not {self.is_missing} then {self.text} end"

    @property
    def _is_numeric(self) -> bool:
        return bool(re.fullmatch("u?(tiny|small|big|huge)?int(eger)?|float|double|decimal", self.type))

    def _fault(self, kind: str) -> str:
        return f"error('bad {kind} in column {self.position}: ' || coalesce({self.raw}::varchar, ''))"


def explain(kind: str, content: str, is_declared: bool) -> str:
    """What is wrong with a cell, and the remedy. Its digits are hidden: they could be an id or a date."""
    shape = repr(re.sub(r"\d", "#", content.strip())[:20])
    if kind == "number" and re.fullmatch(r"[-+]?[\d.,\s']*\d", content.strip()):
        return (
            f"is written like {shape}, where a comma or point could mark decimals or thousands. "
            "Set decimal_mark to the one that marks decimals, ',' or '.', and use it throughout."
        )
    return {
        "number": f"holds {shape} where a number belongs. Write a plain number, such as -1234.5, list the word "
        "in the setting missing_values, or set stray_words to missing."
        + ("" if is_declared else " If the column holds categories, list it in categorical_columns."),
        "time": f"holds a date or time written like {shape}. Write it like 2150-03-04 05:06:07, "
        "or set date_format, as in '%d/%m/%Y %H:%M'.",
        "blank": "is empty. Fill it in, or remove the row if it holds units, totals or a note.",
        "summary": f"is {shape}, so this is a row of totals. Remove it.",
        "rounded": f"is written like {shape}: a spreadsheet has rounded the id. Export the ids again, as text.",
    }[kind]
