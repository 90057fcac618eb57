"""Names and numbers as a paper would print them."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

MINUS = "\N{MINUS SIGN}"
_ACRONYMS = "ALT AST BUN CRP DBP FiO2 GCS INR MAP MCV O2 PaO2 pCO2 pH PTT RDW SBP SpO2 WBC"
_SPELLINGS = {word.lower(): word for word in _ACRONYMS.split()}
_UNITS = {"degC": "°C"}


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def plain(name: str) -> str:
    """`heart_rate` becomes "Heart rate". A name in any other style is left as its author wrote it."""
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        return name
    first, *rest = name.split("_")
    return " ".join(
        [_SPELLINGS.get(first, capitalised(first)), *(_SPELLINGS.get(word, word) for word in rest)]
    )


def unit_of(feature: Mapping[str, Any]) -> str:
    return _UNITS.get(feature["unit"], feature["unit"]) or ""


def with_unit(feature: Mapping[str, Any]) -> str:
    return plain(feature["name"]) + (f" ({unit_of(feature)})" if feature["unit"] else "")


def number(value: float, decimals: int, sign: str = "") -> str:
    return f"{value:{sign}z,.{decimals}f}".replace("-", MINUS)


def mean_and_sd(mean: float, sd: float) -> str:
    decimals = 1 if sd >= 1 or sd <= 1e-6 * abs(mean) else min(1 - math.floor(math.log10(sd)), 6)
    return f"{number(mean, decimals)} ({number(sd, decimals)})"


def listed(items: Sequence[object]) -> str:
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last


def printable(text: str) -> str:
    """Control characters are not allowed in SVG, and a blank line would end a LaTeX table."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
