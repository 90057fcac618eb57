"""Our own faults, as dbt errors: those have no traceback."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import duckdb
from dbt_common.exceptions import DbtRuntimeError

from survhouse.errors import SurvhouseError

told: list[str] = []  # `survhouse run` shows these as they are, without dbt's frame


def refuse(message: str) -> NoReturn:
    told.append(message)
    raise DbtRuntimeError(message) from None


@contextmanager
def as_refusal() -> Iterator[None]:
    try:
        yield
    except (SurvhouseError, OSError) as error:
        refuse(str(error))


@contextmanager
def values_hidden() -> Iterator[None]:
    """DuckDB quotes the value or row that it cannot use, and dbt would log it."""
    try:
        yield
    except (duckdb.DataError, duckdb.IntegrityError, duckdb.InvalidInputException) as error:
        before, _, ours = str(error).partition("survhouse: ")
        if before == "Invalid Input Error: ":  # from the macro `fail`
            refuse(ours)
        column = re.search(r"source column (\w+)$", str(error), re.MULTILINE)
        raise DbtRuntimeError(
            f"A value{f' of {column[1]}' if column else ''} has the wrong type or size for its use, or "
            f"breaks a constraint ({type(error).__name__}). In cohort_filter or criterion, put quotes around "
            "text and ids. Otherwise, look for an impossible number in the raw files. "
            "The value may be a patient's, so only `survhouse sql` would show it."
        ) from None
