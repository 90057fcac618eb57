"""How much weight each row outranks, without visiting the pairs. Equal risks count half."""

import numpy as np

from survhouse.metrics._arrays import running, sum_by


def outranked(risks: np.ndarray, others: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(M, B) for each of `risks`, the weight (N, B) of the `others` below it."""
    levels, level = np.unique(risks, return_inverse=True)
    place = np.searchsorted(levels, others)
    # Even buckets lie between levels, and odd ones on them.
    bucket = 2 * place + (np.r_[levels, np.inf][place] == others)
    if (bucket & 1).any():
        sums = sum_by(bucket, 2 * len(levels) + 1, weights)
        return (running(np.add, sums)[1:-1:2] + sums[1::2] / 2).take(level, axis=0)
    return running(np.add, sum_by(place, len(levels) + 1, weights)).take(level + 1, axis=0)


def outranked_within(
    ranks: np.ndarray, starts: np.ndarray, stops: np.ndarray, others: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """As `outranked`, but for whole-number ranks, each against its own slice `others[start:stop]`.

    This walks a wavelet matrix: one stable split of `others` for each bit, so O(N log N) in all. After
    each, a slice holds the others whose rank has matched so far.
    """
    total = np.zeros((len(ranks), weights.shape[1]), weights.dtype)
    bounds, rows = np.stack([starts, stops]), np.arange(len(others))
    zeros_before = np.zeros(len(others) + 1, np.intp)
    for bit in reversed(range(int(max(ranks.max(), others.max(initial=0))).bit_length())):
        is_zero, is_one = others & (1 << bit) == 0, ranks & (1 << bit) != 0
        zeros, higher = np.flatnonzero(is_zero), np.flatnonzero(is_one)
        np.cumsum(is_zero, out=zeros_before[1:])
        among_zeros = zeros_before.take(bounds)
        sums = running(np.add, weights.take(rows.take(zeros), axis=0))
        first, last = among_zeros.take(higher, axis=1)
        found = sums.take(last, axis=0)
        found -= sums.take(first, axis=0)
        found += total.take(higher, axis=0)
        total[higher] = found
        bounds = among_zeros + is_one * (len(zeros) + bounds - 2 * among_zeros)
        order = np.concatenate([zeros, np.flatnonzero(~is_zero)])
        others, rows = others.take(order), rows.take(order)
    if (bounds[1] > bounds[0]).any():
        sums = running(np.add, weights.take(rows, axis=0))
        total += (sums.take(bounds[1], axis=0) - sums.take(bounds[0], axis=0)) / 2
    return total
