"""How much weight each row outranks, without visiting the pairs. Equal risks count half."""

import numpy as np

from survhouse.metrics._arrays import running, sum_by


def outranked(risks: np.ndarray, others: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(M, B) for each of `risks`, the weight (N, B) of the `others` below it."""
    if not len(others):
        return np.zeros((len(risks), weights.shape[1]), weights.dtype)
    by_risk, order = np.argsort(risks), np.argsort(others)
    bounds = np.empty((2, len(risks)), np.intp)
    bounds[0, by_risk] = np.searchsorted(others[order], risks[by_risk], "left")
    bounds[1, by_risk] = np.searchsorted(others[order], risks[by_risk], "right")
    # Sum the others between neighbouring bounds first, so that the running sum is short.
    is_bound = np.zeros(len(others) + 1, np.intp)
    is_bound[bounds] = 1
    passed, bucket = is_bound.cumsum(), np.empty(len(others), np.intp)
    bucket[order] = passed[:-1]
    sums = running(np.add, sum_by(bucket, passed[-1] + 1, weights))
    below, not_above = passed[bounds]
    if (below == not_above).all():
        return sums.take(below, axis=0)
    return (sums.take(below, axis=0) + sums.take(not_above, axis=0)) / 2


def outranked_within(
    ranks: np.ndarray, starts: np.ndarray, stops: np.ndarray, others: np.ndarray, weights: np.ndarray | None
) -> np.ndarray:
    """As `outranked`, but for whole-number ranks, each against its own slice `others[start:stop]`.

    This walks a wavelet matrix: one stable split of `others` for each bit, so O(N log N) in all. After
    each, a slice holds the others whose rank has matched so far. Without `weights`, each counts 1.
    """
    total = (
        np.zeros((len(ranks), 1))
        if weights is None
        else np.zeros((len(ranks), weights.shape[1]), weights.dtype)
    )
    bounds, rows = np.stack([starts, stops]), np.arange(len(others))
    zeros_before = np.zeros(len(others) + 1, np.intp)
    for bit in reversed(range(int(max(ranks.max(), others.max())).bit_length())):
        is_zero, is_one = others & (1 << bit) == 0, ranks & (1 << bit) != 0
        zeros = np.flatnonzero(is_zero)
        order = np.concatenate([zeros, np.flatnonzero(~is_zero)])
        np.cumsum(is_zero.astype(np.intp), out=zeros_before[1:])
        among_zeros, others = zeros_before.take(bounds), others.take(order)
        bounds = among_zeros + is_one * (len(zeros) + bounds - 2 * among_zeros)
        if weights is None:
            total[:, 0] += is_one * (among_zeros[1] - among_zeros[0])
        else:
            rows, higher = rows.take(order), np.flatnonzero(is_one)
            total[higher] += _slice_sums(weights, rows[: len(zeros)], among_zeros[:, higher])
    if (tied := bounds[1] - bounds[0]).any():
        total += (tied[:, None] if weights is None else _slice_sums(weights, rows, bounds)) / 2
    return total


def _slice_sums(weights: np.ndarray, rows: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    sums = running(np.add, weights.take(rows, axis=0))
    return sums.take(bounds[1], axis=0) - sums.take(bounds[0], axis=0)
