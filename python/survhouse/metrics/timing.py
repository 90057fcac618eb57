"""How far a predicted time is from the time of the first event, of any cause."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from survhouse.errors import SurvhouseError
from survhouse.metrics._arrays import running, share
from survhouse.metrics.ranking import time_lost
from survhouse.metrics.sample import Labels, Sample, UndefinedMetric, metric, rising

METHODS = ("uncensored", "hinge", "margin", "pseudo")


class TimeError(NamedTuple):
    mae: np.ndarray
    rmse: np.ndarray


def restricted_mean(cif: ArrayLike, times: ArrayLike, origin: float = 0.0) -> np.ndarray:
    """(N,) the expected min(T, last time) of curves (N, K, J) that rise in lines from 0 at `origin`."""
    return rising(times)[-1] - time_lost(cif, times, origin).sum(axis=1)


@metric
def time_error(
    outcomes: Sample,
    predicted: ArrayLike,
    horizon: float,
    method: str = "pseudo",
    train: Labels | None = None,
) -> TimeError:
    """MAE and RMSE of `predicted` (N,) against min(T, horizon). A row censored at c before the horizon:

    - "uncensored": is dropped, which favours short predictions;
    - "hinge": counts only a prediction below c, which gives a lower bound;
    - "margin": is given its expected time beyond c, by the Kaplan-Meier curve of `train`;
    - "pseudo": is given its pseudo-observation, its effect on the area under that curve.

    The last two weigh it by 1 - KM(c). With `horizon=inf` nothing is cut, and the curve ends with `train`.
    """
    if method not in METHODS:
        raise SurvhouseError(f"method must be one of {', '.join(METHODS)}; got {method!r}.")
    guess = np.minimum(outcomes.per_row(predicted), horizon)
    errors = np.minimum(outcomes.durations, horizon) - guess
    known = (outcomes.events > 0) | (outcomes.durations >= horizon)
    weights = np.ones(len(outcomes)) if method == "hinge" else known.astype(float)
    if method == "hinge":
        errors *= known | (errors > 0)
    elif method != "uncensored" and len(censored := np.flatnonzero(~known)):
        if train is None:
            raise SurvhouseError(f"The {method} method needs train=(durations, events).")
        stand_ins, weights[censored] = _best_guess(
            Sample(*train), outcomes.durations[censored], horizon, method
        )
        errors[censored] = stand_ins - guess[censored]
    total, weighted = outcomes.mean(weights), weights * errors
    if not total.any():
        raise UndefinedMetric("every row is censored before the horizon")
    return TimeError(
        outcomes.mean(np.abs(weighted)) / total, np.sqrt(outcomes.mean(weighted * errors) / total)
    )


def _best_guess(train: Sample, censored: np.ndarray, horizon: float, method: str) -> tuple[np.ndarray, ...]:
    """The stand-in time and the weight of each censored row. Running sums avoid a new curve for each."""
    end = horizon if horizon < np.inf else max(train.durations.max(), censored.max())
    times, ended = np.unique(
        train.durations[(train.events > 0) & (train.durations < end)], return_counts=True
    )
    at_risk = len(train) - np.searchsorted(np.sort(train.durations), times)
    knots, step = np.r_[0, times, end], np.searchsorted(times, censored, side="right")

    def curve(at_risk: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """Survival at each censoring time, the area up to it, and the whole area."""
        survival = running(np.multiply, 1 - ended / at_risk)
        area = running(np.add, survival * np.diff(knots))
        return survival[step], area[step] + survival[step] * (censored - knots[step]), area[-1]

    survival, area, mean = curve(at_risk)
    time_left = np.where(survival > 0, share(mean - area, survival), 0)
    if method == "margin":
        return censored + time_left, 1 - survival
    survival_with_row, area_with_row, _ = curve(at_risk + 1)
    # If every training row has had its event by c, the added row keeps the curve level to the end.
    time_left = np.where(survival > 0, time_left, end - censored)
    mean_with_row = area_with_row + survival_with_row * time_left
    return (len(train) + 1) * mean_with_row - len(train) * mean, 1 - survival
