"""Sums down the rows of (rows, resamples) matrices, which is most of what a bootstrap does."""

import numpy as np
from scipy.sparse import csc_array

_BLOCK = 32


def running(operation: np.ufunc, values: np.ndarray) -> np.ndarray:
    """Running sums or products down the rows, one row longer: row i covers the rows before i."""
    result = np.empty((len(values) + 1, *values.shape[1:]), values.dtype)
    result[0] = operation.identity
    if values[:1].size < 8 or len(values) < 4 * _BLOCK:
        operation.accumulate(values, axis=0, out=result[1:])
        return result
    # numpy accumulates one column at a time. Whole rows of every block at once are several times faster.
    blocks = values[: len(values) - len(values) % _BLOCK].reshape(-1, _BLOCK, *values.shape[1:])
    result[::_BLOCK] = running(operation, operation.reduce(blocks, axis=1))
    for row in range(1, _BLOCK):
        added = values[row - 1 :: _BLOCK]
        operation(result[row - 1 :: _BLOCK][: len(added)], added, out=result[row::_BLOCK])
    return result


def remaining(values: np.ndarray) -> np.ndarray:
    """Sums up from the last row, one row longer: row i covers row i and the rows after it."""
    return running(np.add, values[::-1])[::-1]


def sum_by(group: np.ndarray, groups: int, values: np.ndarray, scale: np.ndarray | None = None) -> np.ndarray:
    """The sum of the rows in each group, each times its `scale`. Rows in group -1 are left out."""
    if values.shape[1] == 1:
        return np.bincount(group + 1, values[:, 0] if scale is None else values[:, 0] * scale, groups + 1)[
            1:, None
        ]
    kept = group >= 0
    starts = np.r_[0, kept.cumsum()]
    entries = (np.ones(starts[-1]) if scale is None else scale[kept]).astype(values.dtype)
    return csc_array((entries, group[kept], starts), shape=(groups, len(group))) @ values


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """part / whole, and 0 where there is nothing to share."""
    return part / np.maximum(whole, np.finfo(whole.dtype).tiny)


def column_dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right)


def distinct(values: np.ndarray) -> np.ndarray:
    """As `np.unique`, by a plain sort, which is faster for floats."""
    values = np.sort(values)
    return np.concatenate([values[:1], values[1:].compress(values[1:] > values[:-1])])
