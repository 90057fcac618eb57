"""Sums down the rows of (rows, resamples) matrices, which is most of what a bootstrap does."""

import numpy as np
from scipy.sparse import csc_array

_BLOCK = 32


def running(operation: np.ufunc, values: np.ndarray) -> np.ndarray:
    """Running sums or products down the rows, one row longer: row i covers the rows before i."""
    rows, columns = len(values) + 1, values.shape[1:]
    result = np.empty((rows + -rows % _BLOCK, *columns), values.dtype)
    result[0] = result[rows:] = operation.identity
    if values[:1].size < 8 or rows < 4 * _BLOCK:
        operation.accumulate(values, axis=0, out=result[1:rows])
        return result[:rows]
    # numpy accumulates one column at a time. Whole rows of every block at once are several times faster.
    result[1:rows] = values
    blocks = result.reshape(-1, _BLOCK, *columns)
    for row in range(1, _BLOCK):
        operation(blocks[:, row - 1], blocks[:, row], out=blocks[:, row])
    operation(blocks, running(operation, blocks[:, -1])[:-1, None], out=blocks)
    return result[:rows]


def remaining(values: np.ndarray) -> np.ndarray:
    """Sums up from the last row, one row longer: row i covers row i and the rows after it."""
    return running(np.add, values[::-1])[::-1]


def sum_by(group: np.ndarray, groups: int, values: np.ndarray) -> np.ndarray:
    """The sum of the rows in each group, (groups, columns). Rows in group -1 are left out."""
    if values.shape[1] == 1:
        return np.bincount(group + 1, values[:, 0], groups + 1)[1:, None]
    kept = group >= 0
    starts = np.r_[0, kept.cumsum()]
    ones = np.ones(starts[-1], values.dtype)
    return csc_array((ones, group[kept], starts), shape=(groups, len(group))) @ values


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """part / whole, and 0 where there is nothing to share."""
    return part / np.maximum(whole, np.finfo(whole.dtype).tiny)


def column_dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right)
