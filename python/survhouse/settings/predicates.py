"""A user's SQL predicate, as in `cohort_filter` and `criterion`."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from survhouse.errors import SurvhouseError

_BEYOND_ONE_ROW = r"(?i);|--|/[*]|[$]|\\|\b(select|table|(un)?pivot\w*|summarize)\b|(?<!distinct )\bfrom\b"


def require_one_predicate(predicate: str, what: str) -> None:
    if re.search(_BEYOND_ONE_ROW, _without_text(predicate)):
        raise SurvhouseError(
            f"{what} must be one predicate, with no comment or subquery: other tables hold the future."
        )


def names_in(predicate: str) -> list[str]:
    """The words that could be columns, in lower case."""
    words = re.findall(r'"[^"]+"|\b[^\W\d]\w*\b(?!\s*\()', _without_text(predicate).lower())
    return list(dict.fromkeys(word.strip('"') for word in words))


def require_offered(names: Iterable[str], offered: Mapping[str, bool], what: str) -> None:
    """`offered` says of each column whether it has any value. Other words are for the engine to judge."""
    for name in names:
        if name in offered and not offered[name]:
            raise SurvhouseError(
                f"{what} names {name}, but these files hold no usable value of it, or timeseries or static "
                "is off. The table reading_counts lists what they hold."
            )
        if name not in offered and (close := get_close_matches(name, offered, n=1, cutoff=0.8)):
            raise SurvhouseError(f"{what} names {name}, which is not a feature. Did you mean {close[0]}?")


def _without_text(sql: str) -> str:
    return re.sub(r"""("[^"]*")|'[^'\\]*'""", r"\1", sql)
