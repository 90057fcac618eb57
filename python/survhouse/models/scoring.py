"""The three figures that a sweep compares, without intervals. `survhouse evaluate` gives all the rest."""

from contextlib import suppress

import numpy as np

from survhouse import metrics
from survhouse.predictions import Predictions, interpolate
from survhouse.tensors.load import Tensors

MEASURES = ("ibs", "gain", "concordance")
CRITERIA = ("ibs", "concordance")  # the ways of selecting a winner


def scores(
    predictions: Predictions, tensors: Tensors, split: str, fewest_events: int = 1
) -> dict[int, dict[str, float]]:
    """For each cause that can be scored, the mean over landmarks. Predictions are in the split's order."""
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
            if (outcomes[1] == cause).sum() < fewest_events:
                continue
            risks = interpolate(predictions.times, predictions.cif[at, cause - 1], times, origin)
            with suppress(metrics.UndefinedMetric):
                found[cause].append(
                    [
                        metrics.integrated_brier_score(outcomes, risks, times, cause),
                        metrics.gain(outcomes, risks, times, cause, train=null),
                        metrics.antolini_concordance(outcomes, risks, times, cause),
                    ]
                )
    return {
        cause: dict(zip(MEASURES, np.mean(values, axis=0).tolist(), strict=True))
        for cause, values in found.items()
        if values
    }


def mean_over_causes(by_cause: dict[int, dict[str, float]], measure: str) -> float:
    return float(np.mean([values[measure] for values in by_cause.values()]))
