"""Refuse to rank by risks that have reached 1, where their order is only rounding."""

import numpy as np

from survhouse.metrics.sample import Sample, UndefinedMetric

_CEILING = 1 - 1e-6  # what is left of a probability in float32
_MOST_PAIRS = 0.1


def is_saturated(risks: np.ndarray) -> np.ndarray:
    return risks >= _CEILING


def require_order(of_cases: np.ndarray, of_others: np.ndarray) -> None:
    """Given which cases and which of their partners are saturated."""
    if of_cases.any() and of_others.any():
        _require_few(of_cases.mean() * of_others.mean())


def require_order_at_events(outcomes: Sample, curves: np.ndarray, times: np.ndarray, cause: int) -> None:
    """For pairs that compare their curves (N, J) at the end of the step that holds the event."""
    if not is_saturated(curves[:, -1]).any():
        return
    step, saturated = outcomes.place(times), is_saturated(curves)
    waiting = step[:, None] >= np.arange(len(times))
    cases = np.flatnonzero(outcomes.require_cases(cause))
    tied = saturated[cases, step[cases]] * (saturated & waiting).sum(axis=0)[step[cases]]
    _require_few(tied.sum() / waiting.sum(axis=0)[step[cases]].sum())


def _require_few(share_of_pairs: float) -> None:
    if share_of_pairs > _MOST_PAIRS:
        raise UndefinedMetric(
            f"over {_MOST_PAIRS:.0%} of the pairs compared both have a risk of 1; use earlier or finer times"
        )
