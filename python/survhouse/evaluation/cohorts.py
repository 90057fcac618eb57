"""The rows of each landmark, with all that is fitted or fixed before any resampling."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from survhouse import metrics
from survhouse.errors import SurvhouseError
from survhouse.evaluation.models import MatchedModel
from survhouse.evaluation.options import MOST_GROUPS, Options
from survhouse.evaluation.rows import SplitRows
from survhouse.metrics.saturation import is_saturated
from survhouse.predictions import interpolate
from survhouse.tensors.load import Tensors

ANY_CAUSE = 0  # the `cause` of a metric that covers several causes at once


@dataclass(frozen=True)
class LandmarkRows:
    """The scored rows of one landmark."""

    landmark: float
    origin: float
    rows: np.ndarray  # (N,) their places among the scored rows of all landmarks
    patients: np.ndarray  # (N,) numbers
    outcomes: metrics.Sample
    train: tuple[np.ndarray, np.ndarray]  # labels that fit the baseline; may be empty
    causes: dict[int, str]
    grid: np.ndarray  # (100,) the times of integrated scores, to the horizon or as far as follow-up allows
    times: list[float]  # of single-time scores
    curves: dict[str, np.ndarray]  # model to (N, K, 100)
    risks: dict[str, np.ndarray]  # model to (N, K, times)
    orders: dict[str, "Order"]
    subgroups: dict[tuple[str, str], np.ndarray]  # column and value to row numbers
    _people: dict[tuple, tuple[int, int]] = field(default_factory=dict)

    @cached_property
    def at_exit(self) -> dict[str, np.ndarray]:
        """Model to (N, K): each row's risks at its own duration."""
        labels = self.outcomes.durations, self.outcomes.events
        return {
            model: metrics.at_own_time(labels, cif, self.grid, self.origin)
            for model, cif in self.curves.items()
        }

    @property
    def censored_early(self) -> int:
        return int(((self.outcomes.events == 0) & (self.outcomes.durations < self.grid[-1])).sum())

    def people(self, cause: int, time: float | None, subgroup: tuple[str, str] | None) -> tuple[int, int]:
        """How many patients are known to have had the cause by a time, and how many not to have."""
        if (key := (cause, time, subgroup)) not in self._people:
            rows = self.subgroups[subgroup] if subgroup else slice(None)
            durations, events, time = (
                self.outcomes.durations[rows],
                self.outcomes.events[rows],
                time or self.grid[-1],
            )
            cases = (events > 0 if cause == ANY_CAUSE else events == cause) & (durations <= time)
            others = ~cases & ((events > 0) | (durations >= time))
            self._people[key] = (
                len(np.unique(self.patients[rows][cases])),
                len(np.unique(self.patients[rows][others])),
            )
        return self._people[key]


@dataclass(frozen=True)
class Order:
    """What concordance ranks a model's rows by."""

    time_lost: np.ndarray  # (N, K)
    saturated: np.ndarray  # (N, K) whether the curve is 1 from its first time on

    @classmethod
    def of(cls, model: MatchedModel, rows: np.ndarray, origin: float, end: float) -> "Order":
        # The model's own times, which may be finer than the grid.
        own = model.predictions.times
        times = np.r_[own[(own > origin) & (own < end)], end]
        curves = _curves(model, rows, times, origin)
        return cls(metrics.time_lost(curves, times, origin), is_saturated(curves[..., 0]))


def cohorts(
    tensors: Tensors, scored: SplitRows, models: Sequence[MatchedModel], options: Options
) -> Iterator[LandmarkRows]:
    # Another hospital's export has no rows that the model trained on, so its own rows fit the baseline.
    reference = scored if options.split == "all" else SplitRows(tensors, "train")
    groups = {column: scored.group(column) for column in options.by}
    patients = np.unique(scored.patient_ids, return_inverse=True)[1]
    for landmark in np.unique(scored.landmarks).tolist():
        rows = np.flatnonzero(scored.landmarks == landmark)
        origin = float(scored.origins[rows[0]])
        if origin >= options.horizon:
            continue
        end = metrics.scorable_until(scored.labels(landmark, options.horizon), origin, options.horizon)
        grid = metrics.score_times(origin, end)
        times = sorted({min(time, end) for time in options.times if time > origin})
        labels, train = scored.labels(landmark, end), reference.labels(landmark, end)
        censoring = None
        if options.censoring == "cox" and ((labels[1] == 0) & (labels[0] < end)).any():
            censoring = _cox_censoring(train, reference, scored, landmark, end)
        yield LandmarkRows(
            landmark,
            origin,
            rows,
            patients[rows],
            metrics.Sample(*labels, censoring=censoring),
            train,
            tensors.causes,
            grid,
            times,
            curves={model.name: _curves(model, rows, grid, origin) for model in models},
            risks={model.name: _curves(model, rows, np.array(times), origin) for model in models},
            orders={model.name: Order.of(model, rows, origin, end) for model in models},
            subgroups=_subgroups({column: values[rows] for column, values in groups.items()}),
        )


def _curves(model: MatchedModel, rows: np.ndarray, times: np.ndarray, origin: float) -> np.ndarray:
    return interpolate(model.predictions.times, model.predictions.cif[model.rows[rows]], times, origin)


def _cox_censoring(
    train: tuple[np.ndarray, np.ndarray],
    reference: SplitRows,
    scored: SplitRows,
    landmark: float,
    horizon: float,
) -> metrics.Censoring:
    try:
        if not len(train[0]):
            raise metrics.UndefinedMetric("there is no training row")
        return metrics.cox_censoring(train, reference.features(landmark), scored.features(landmark), horizon)
    except metrics.UndefinedMetric as error:
        raise SurvhouseError(
            f"--censoring cox failed at landmark {landmark:g} h: {error}. Nothing was scored. "
            "Export fewer features, or pass --censoring km."
        ) from None


def _subgroups(groups: dict[str, np.ndarray]) -> dict[tuple[str, str], np.ndarray]:
    subgroups: dict[tuple[str, str], np.ndarray] = {}
    for column, values in groups.items():
        levels, level = np.unique(values, return_inverse=True)
        if len(levels) > MOST_GROUPS:
            raise SurvhouseError(
                f"--by {column} has {len(levels):,} values, past the limit of {MOST_GROUPS:,}. "
                "Choose another column."
            )
        subgroups |= {
            (column, name): np.flatnonzero(level == code) for code, name in enumerate(levels.tolist())
        }
    return subgroups
