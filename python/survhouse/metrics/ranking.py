"""Whether the rows whose event comes sooner got the higher risks. A pair with equal risks earns half."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from survhouse.metrics._arrays import column_dot, remaining, running, share
from survhouse.metrics._pairs import outranked, outranked_within
from survhouse.metrics.sample import Sample, UndefinedMetric, metric, rising


def time_lost(risks: ArrayLike, times: ArrayLike, origin: float = 0.0) -> np.ndarray:
    """(...) the area under curves (..., J) that rise in lines from 0 at `origin`: a risk to rank them by.

    Unlike the risk at the last time, it still tells early from late where every curve ends at 1.
    """
    steps = np.diff(rising(times).clip(origin), prepend=origin)
    # Not a matrix product, whose rounding can differ between equal rows and so break their tie.
    return (np.asarray(risks, dtype=float) * ((steps + np.r_[steps[1:], 0]) / 2)).sum(axis=-1)


@metric
def harrell_concordance(outcomes: Sample, risk: ArrayLike, cause: int = 1) -> np.ndarray:
    """The share of comparable pairs in the right order, for `risk` (N,). Other causes count as censoring."""
    return Concordance(outcomes, risk, cause).harrell()


@metric
def uno_concordance(outcomes: Sample, risk: ArrayLike, cause: int = 1, tau: float = np.inf) -> np.ndarray:
    """As Harrell's, for events before `tau`, with each pair weighted by Kaplan-Meier's G(T-)^-2."""
    return Concordance(outcomes, risk, cause, np.nextafter(tau, 0) if tau < np.inf else tau).uno()


@metric
def competing_concordance(
    outcomes: Sample, risk: ArrayLike, cause: int = 1, tau: float = np.inf
) -> np.ndarray:
    """Wolbers' C for events by `tau`: as Uno's, but rows with an earlier competing event are partners too."""
    return Concordance(outcomes, risk, cause, tau).competing()


@metric
def antolini_concordance(outcomes: Sample, risks: ArrayLike, times: ArrayLike, cause: int = 1) -> np.ndarray:
    """As Harrell's, but a pair compares its curves (N, J) at the first of `times` at or after the event."""
    times = rising(times)
    risks = outcomes.per_row(risks, len(times))
    pairs = _Pairs(outcomes, cause, times[-1])
    step = np.searchsorted(times, pairs.durations)
    step_ends = np.searchsorted(pairs.durations, times, side="right")
    own_risk = risks[pairs.order, step.clip(max=len(times) - 1)]
    ranks, case_steps = _ranks(own_risk[: step_ends[-1]]), step[pairs.cases]
    below = outranked_within(ranks[pairs.cases], pairs.later, step_ends[case_steps], ranks, pairs.weights)
    for column in np.unique(case_steps):
        cases, after = slice(*np.searchsorted(case_steps, [column, column + 1])), step_ends[column]
        others = risks[pairs.order[after:], column]
        below[cases] += outranked(own_risk[pairs.cases[cases]], others, pairs.counts[after:])
    return _concordant_share(pairs.case_counts, below, pairs.partners)


@metric
def auc(outcomes: Sample, risk: ArrayLike, time: float, cause: int = 1) -> np.ndarray:
    """The chance that a row with the cause by `time` has a higher `risk` (N,) than a row without it."""
    risk = outcomes.per_row(risk)
    cases = outcomes.require_cases(cause, time)
    controls = np.flatnonzero(~cases & ((outcomes.events > 0) | (outcomes.durations >= time)))
    of_controls = outcomes.weights_at(time, controls)
    if not len(controls):
        raise UndefinedMetric(f"every row followed to time {time:g} has had cause {cause}")
    of_cases = outcomes.event_weights.compress(cases, axis=0)
    below = outranked(risk.compress(cases), risk[controls], of_controls)
    return column_dot(of_cases, below) / (of_cases.sum(axis=0) * of_controls.sum(axis=0))


class _Pairs:
    """Rows in time order. A case's partners are the rows from `later` on: all after it, bar tied cases."""

    def __init__(self, outcomes: Sample, cause: int, until: float) -> None:
        is_case = outcomes.require_cases(cause, until)
        # Durations are not negative, so their bits sort as they do; the last bit puts cases first at a tie.
        keys = outcomes.sorted_durations.view(np.uint64) << np.uint64(1) | ~is_case[outcomes.order]
        within_ties = np.argsort(keys, kind="stable")
        self.outcomes, self.order, self.durations = (
            outcomes,
            outcomes.order[within_ties],
            outcomes.sorted_durations,
        )
        keys = keys[within_ties]
        self.counts = outcomes.counts.take(self.order, axis=0)
        self.weights = self.counts if outcomes.resampled else None
        self.cases = np.flatnonzero(is_case[self.order])
        self.later = np.searchsorted(keys, keys[self.cases], side="right")
        self.case_counts = self.counts.take(self.cases, axis=0)
        self.partners = remaining(self.counts)[self.later]


class Concordance(_Pairs):
    """The three concordances of one risk for each row, which share their count of pairs."""

    def __init__(self, outcomes: Sample, risk: ArrayLike, cause: int, until: float = np.inf) -> None:
        super().__init__(outcomes, cause, until)
        self.cause, ordered = cause, outcomes.per_row(risk)[self.order]
        # The rows after the last case, often most, are partners of every case: they need no slices.
        end = self.later[-1]
        self.ranks = ranks = _ranks(ordered[:end])
        self.below = outranked_within(
            ranks[self.cases], self.later, 0 * self.later + end, ranks, self.weights
        )
        self.below += outranked(ordered[self.cases], ordered[end:], self.counts[end:])

    def harrell(self) -> np.ndarray:
        return _concordant_share(self.case_counts, self.below, self.partners)

    def uno(self) -> np.ndarray:
        return _concordant_share(self._case_weights**2 * self._per_count, self.below, self.partners)

    def competing(self) -> np.ndarray:
        events = self.outcomes.events[self.order[: len(self.ranks)]]
        rivals = np.flatnonzero((events > 0) & (events != self.cause))
        if not len(rivals):
            return self.uno()
        weights = self.outcomes.marginal_event_weights.take(self.order[rivals], axis=0)
        earlier = np.searchsorted(rivals, self.cases)  # a tied rival is among the later partners already
        below = outranked_within(self.ranks[self.cases], 0 * earlier, earlier, self.ranks[rivals], weights)
        inverse = self._case_weights * self._per_count
        partners = inverse * self.partners + running(np.add, weights)[earlier]
        return _concordant_share(self._case_weights, inverse * self.below + below, partners)

    @cached_property
    def _case_weights(self) -> np.ndarray:
        return self.outcomes.marginal_event_weights.take(self.order[self.cases], axis=0)

    @cached_property
    def _per_count(self) -> np.ndarray:
        return share(self.case_counts > 0, self.case_counts)


def _ranks(risk: np.ndarray) -> np.ndarray:
    return np.unique(risk, return_inverse=True)[1].astype(np.int32)


def _concordant_share(weights: np.ndarray, below: np.ndarray, partners: np.ndarray) -> np.ndarray:
    comparable = column_dot(weights, partners)
    if not comparable.any():
        raise UndefinedMetric("no pair of rows is comparable")
    return column_dot(weights, below) / comparable
