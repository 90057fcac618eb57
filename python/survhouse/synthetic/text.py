"""Turn columns into CSV text, without a loop over rows.

Arrow's CSV writer quotes every string or none, unlike the real files, and cannot reuse the text that many
rows share. Here a column of text is already quoted and may hold several fields.
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Column: TypeAlias = np.ndarray | pa.Array | str


def words(options: Sequence[str]) -> pa.Array:
    """Fields that are quoted where they must be."""
    return pa.array([f'"{word}"' if "," in word else word for word in options], pa.string())


def pick(rng: np.random.Generator, weights: Mapping[str, float], count: int) -> pa.Array:
    shares = np.array(list(weights.values()))
    return words(list(weights)).take(rng.choice(len(shares), count, p=shares / shares.sum()))


def text(column: Column, decimals: int | None = None) -> pa.Array:
    """Numbers in their shortest form or with fixed `decimals`, and times to the second. NaN is empty."""
    if not isinstance(column, np.ndarray):
        return column
    if column.dtype.kind == "f":
        coded = pa.array(column, from_pandas=True).dictionary_encode()  # few values, each slow to print
        values = coded.dictionary if decimals is None else coded.dictionary.cast(pa.decimal128(18, decimals))
        return values.cast(pa.string()).take(coded.indices)
    if column.dtype == "datetime64[m]":
        column = column.astype("datetime64[s]")
    return pa.array(column).cast(pa.string())


def either(condition: np.ndarray, then: Column, otherwise: Column = "") -> pa.Array:
    return pc.if_else(condition, text(then), text(otherwise))


def join(*columns: Column, separator: str = ",") -> pa.Array:
    return pc.binary_join_element_wise(*map(text, columns), separator, null_handling="replace")


def lines(rows: pa.Array) -> list[pa.Buffer | bytes]:
    """The rows' bytes, in pieces, with a newline after each row."""
    together = pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "\n")
    return [together[0].as_buffer(), b"\n"] if len(rows) else []
