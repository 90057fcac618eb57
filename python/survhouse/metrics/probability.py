"""Proper scores: the true probabilities get the best expected value."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from survhouse.errors import SurvhouseError
from survhouse.metrics.curves import aalen_johansen
from survhouse.metrics.sample import Labels, Sample, UndefinedMetric, metric, rising

FLOOR = 1e-7  # the least probability whose logarithm is taken
_ROWS = 1024  # scored at a time, so that temporary arrays stay in the processor's cache


@metric
def brier_score(outcomes: Sample, risks: ArrayLike, times: ArrayLike, cause: int = 1) -> np.ndarray:
    """(J,) mean of w(t) [1(cause by t) - F(t)]^2, for risks F of shape (N, J)."""
    return _weighted_loss(outcomes, risks, times, cause, np.square)


@metric
def integrated_brier_score(
    outcomes: Sample, risks: ArrayLike, times: ArrayLike, cause: int = 1
) -> np.ndarray:
    """The Brier score's trapezoid mean over the times."""
    return time_average(brier_score(outcomes, risks, times, cause), times)


@metric
def gain(
    outcomes: Sample, risks: ArrayLike, times: ArrayLike, cause: int = 1, *, train: Labels
) -> np.ndarray:
    """1 - IBS / IBS of the Aalen-Johansen curve of `train`. 0 is no better than that curve; 1 is perfect."""
    null = aalen_johansen(train, times, causes=cause)[cause - 1]
    baseline = integrated_brier_score(outcomes, np.broadcast_to(null, np.shape(risks)), times, cause)
    return skill(integrated_brier_score(outcomes, risks, times, cause), baseline)


@metric
def integrated_log_loss(outcomes: Sample, risks: ArrayLike, times: ArrayLike, cause: int = 1) -> np.ndarray:
    """As `integrated_brier_score`, with the binomial log loss for the squared error."""

    def log_loss(error: np.ndarray) -> np.ndarray:
        return -np.log((1 - np.abs(error)).clip(FLOOR))

    return time_average(_weighted_loss(outcomes, risks, times, cause, log_loss), times)


@metric
def negative_log_likelihood(
    outcomes: Sample, cif: ArrayLike, times: ArrayLike, origin: float = 0.0
) -> np.ndarray:
    """Mean of -log(the rise of its cause's curve over an event's step), or -log S(T) for a censored row.

    `cif` is (N, K, J). It needs no censoring weights. Compare values only on the same times.
    """
    times = rising(times)
    before, after, at_exit = _around_exit(outcomes, cif, times, origin)
    ended = np.flatnonzero((outcomes.events > 0) & (outcomes.durations <= times[-1]))
    likelihood = 1 - at_exit.sum(axis=1)
    likelihood[ended] = (after - before)[ended, outcomes.events[ended] - 1]
    return outcomes.mean(-np.log(likelihood.clip(FLOOR)))


def at_own_time(outcomes: Labels, cif: ArrayLike, times: ArrayLike, origin: float = 0.0) -> np.ndarray:
    """(N, K) each row's curves at its own duration, which is what D-calibration reads. `cif` is (N, K, J)."""
    sample, times = Sample(*outcomes), rising(times)
    if sample.durations.max() > times[-1]:
        raise SurvhouseError(f"Some durations are past the last time, {times[-1]:g}. Censor them there.")
    return _around_exit(sample, cif, times, origin)[2]


def _around_exit(
    outcomes: Sample, cif: ArrayLike, times: np.ndarray, origin: float
) -> tuple[np.ndarray, ...]:
    """Each row's curves (N, K) at both ends of the step that holds its duration, and at the duration."""
    if np.ndim(cif) != 3 or np.shape(cif)[1] < outcomes.events.max():
        raise SurvhouseError(f"cif must be (rows, causes, times), with every cause; got {np.shape(cif)}.")
    cif = outcomes.probabilities(cif, np.shape(cif)[1], len(times))
    rows, step = np.arange(len(cif)), outcomes.place(times).clip(max=len(times) - 1)
    before, after = np.where(step[:, None] > 0, cif[rows, :, step - 1], 0), cif[rows, :, step]
    start = np.r_[origin, times][step]
    elapsed = np.where(times[step] > start, (outcomes.durations - start) / (times[step] - start), 1).clip(
        0, 1
    )
    return before, after, before + (after - before) * elapsed[:, None]


def skill(score: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    if not (baseline > 0).any():
        raise UndefinedMetric("the Aalen-Johansen baseline makes no error")
    return 1 - score / np.where(baseline > 0, baseline, np.nan)


def time_average(values: np.ndarray, times: ArrayLike) -> np.ndarray:
    """The trapezoid mean of (J, B) over the times."""
    times = rising(times)
    if len(times) < 2:
        raise SurvhouseError("An integrated score needs at least two times.")
    return np.trapezoid(values, times, axis=0) / (times[-1] - times[0])


def _weighted_loss(
    outcomes: Sample, risks: ArrayLike, times: ArrayLike, cause: int, loss: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """(J, B) censoring-weighted mean of loss(risk - outcome), by matrix products over all resamples."""
    times = rising(times)
    risks = outcomes.probabilities(risks, len(times))
    outcomes.require_follow_up(times[-1])
    counts, fitted, waited = outcomes.counts, outcomes.censoring, outcomes.steps_waited(times)
    of_ended, of_waiting = np.zeros((2, len(times), counts.shape[1]))
    # In order of exit, a block of rows is event-free at all early times, and gone at all late ones.
    order = np.argsort(waited.astype(np.min_scalar_type(len(times))), kind="stable")
    for rows in np.array_split(order, 1 + len(order) // _ROWS):
        block = risks[rows].astype(counts.dtype, copy=False)
        first, last = waited[rows[[0, -1]]]
        gone = np.arange(first, last) >= waited[rows, None]
        losses = loss(block[:, :last])
        if fitted is not None:
            losses *= np.nan_to_num(fitted.of(rows).weights(times[:last]).astype(counts.dtype), posinf=0)
        losses[:, first:] *= ~gone
        of_waiting[:last] += losses.T @ counts[rows]

        ended = outcomes.events[rows] > 0
        losses = loss(block[ended, first:] - (outcomes.events[rows[ended], None] == cause))
        losses[:, : last - first] *= gone[ended]
        of_ended[first:] += losses.T @ outcomes.event_weights[rows[ended]]
    if fitted is None:
        of_waiting *= outcomes.waiting_weights(times)
    return (of_ended + of_waiting) / outcomes.size
