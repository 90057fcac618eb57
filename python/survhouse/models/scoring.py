"""The three figures that a sweep compares, without intervals. `survhouse evaluate` gives all the rest."""

from contextlib import suppress

import numpy as np

from survhouse import metrics
from survhouse.metrics.bootstrap import FEWEST_EVENTS
from survhouse.metrics.saturation import require_order_at_events
from survhouse.predictions import Predictions, interpolate
from survhouse.tensors.load import Tensors

MEASURES = ("ibs", "gain", "concordance")
CRITERIA = ("ibs", "concordance")  # the ways of selecting a winner


def scores(predictions: Predictions, tensors: Tensors, split: str) -> dict[int, dict[str, float]]:
    """For each cause that can be scored, the mean over landmarks. Predictions are in the split's order.

    Test scores are findings, so they need enough events and an order. Validation must choose in any case.
    """
    rows, train = tensors[split], tensors.train
    found: dict[int, list[list[float]]] = {cause: [] for cause in tensors.causes}
    for landmark in np.intersect1d(rows.landmarks, train.landmarks):
        at, trained = rows.landmarks == landmark, train.landmarks == landmark
        origin = rows.origins[at][0]
        outcomes, null = (
            (rows.durations[at], rows.events[at]),
            (train.durations[trained], train.events[trained]),
        )
        times = metrics.score_times(origin, metrics.scorable_until(outcomes, origin, tensors.horizon))
        for cause in tensors.causes:
            if split == "test" and (outcomes[1] == cause).sum() < FEWEST_EVENTS:
                continue
            risks = interpolate(predictions.times, predictions.cif[at, cause - 1], times, origin)
            with suppress(metrics.UndefinedMetric):
                concordance = metrics.antolini_concordance(outcomes, risks, times, cause)
                if split == "test" and not _has_order(metrics.Sample(*outcomes), risks, times, cause):
                    concordance = np.nan
                found[cause].append(
                    [
                        metrics.integrated_brier_score(outcomes, risks, times, cause),
                        metrics.gain(outcomes, risks, times, cause, train=null),
                        concordance,
                    ]
                )
    return {
        cause: dict(zip(MEASURES, np.mean(values, axis=0).tolist(), strict=True))
        for cause, values in found.items()
        if values
    }


def _has_order(outcomes: metrics.Sample, risks: np.ndarray, times: np.ndarray, cause: int) -> bool:
    with suppress(metrics.UndefinedMetric):
        require_order_at_events(outcomes, risks, times, cause)
        return True
    return False


def mean_over_causes(by_cause: dict[int, dict[str, float]], measure: str) -> float:
    return float(np.mean([values[measure] for values in by_cause.values()]))
