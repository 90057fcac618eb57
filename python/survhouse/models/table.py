"""Inputs as one row of columns, for the models that know nothing of windows."""

import numpy as np

from survhouse.models.protocol import Inputs, State, batches

_SAMPLE = 10_000  # rows that are enough to place a column's quantiles


def as_table(inputs: Inputs) -> np.ndarray:
    """(N, C) float32, NaN where nothing was observed.

    A dynamic feature gives its last, mean, lowest and highest value and its change, and a static one its
    value. Then come the share of windows in which each was observed, and `inputs.context()`.
    """
    table = np.empty((len(inputs), _columns(inputs[:0]).shape[1]), np.float32)
    for rows in batches(len(inputs)):
        table[rows] = _columns(inputs[rows])
    return table


def fit_scaler(table: np.ndarray) -> State:
    """Drop constant columns and clip the tails of the rest. Flags keep their scale: rare ones stay weak."""
    kept, fitted = [], []
    for index, column in enumerate(spread_sample(table).T):
        values = column[~np.isnan(column)].astype(float)
        if not len(values) or values.min() == values.max():
            continue
        low, high = np.quantile(values, [0.005, 0.995])
        if low == high or np.isin(values, [values.min(), values.max()]).all():
            low, high, scale = values.min(), values.max(), np.ptp(values)
        else:
            scale = values.clip(low, high).std()
        kept.append(index)
        fitted.append([low, high, values.clip(low, high).mean(), scale])
    return {"columns": np.array(kept, int), "scaler": np.array(fitted, np.float32).reshape(-1, 4).T}


def scale(state: State, table: np.ndarray) -> np.ndarray:
    """Centred columns, with 0 where nothing was observed."""
    if not len(state["columns"]):
        return np.zeros((len(table), 1), np.float32)  # no library fits a table without columns
    low, high, mean, spread = state["scaler"]
    values = table.take(state["columns"], axis=1)
    values.clip(low, high, out=values)
    values -= mean
    values /= spread
    values[np.isnan(values)] = 0
    return values


def spread_sample(rows: np.ndarray) -> np.ndarray:
    """At most `_SAMPLE` of the rows, the same ones for arrays of equal length."""
    if len(rows) <= _SAMPLE:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), _SAMPLE, replace=False))]


def _columns(inputs: Inputs) -> np.ndarray:
    values = np.where(inputs.mask > 0, inputs.x, np.nan)
    dynamic, static = values[:, :, : inputs.n_dynamic], values[:, 0, inputs.n_dynamic :]
    summaries = _summaries(dynamic) if values.shape[1] > 1 else [dynamic[:, 0]]
    return np.concatenate([*summaries, static, inputs.mask.mean(axis=1), inputs.context()], axis=1)


def _summaries(dynamic: np.ndarray) -> list[np.ndarray]:
    first = last = dynamic[:, 0]
    for window in dynamic.swapaxes(0, 1)[1:]:
        first, last = np.where(np.isnan(first), window, first), np.where(np.isnan(window), last, window)
    with np.errstate(invalid="ignore"):
        mean = np.nansum(dynamic, axis=1) / (~np.isnan(dynamic)).sum(axis=1, dtype=np.float32)
    return [last, mean, np.fmin.reduce(dynamic, axis=1), np.fmax.reduce(dynamic, axis=1), last - first]
