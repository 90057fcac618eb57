"""The rows of each landmark, with all that is fitted or fixed before any resampling."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survhouse import metrics
from survhouse.errors import SurvhouseError
from survhouse.evaluation.models import MatchedModel
from survhouse.evaluation.options import MOST_GROUPS, Options
from survhouse.predictions import interpolate
from survhouse.tensors.load import SPLITS, Split, Tensors


class SplitRows:
    """One or more splits, read as one."""

    def __init__(self, tensors: Tensors, split: str) -> None:
        self.splits: list[Split] = [tensors[name] for name in (SPLITS if split == "all" else [split])]

    def __getitem__(self, field: str) -> np.ndarray:
        return np.concatenate([getattr(split, field) for split in self.splits])

    def group(self, column: str) -> np.ndarray:
        return np.concatenate([split.groups[column] for split in self.splits])

    def labels(self, landmark: float, horizon: float) -> tuple[np.ndarray, np.ndarray]:
        """Durations and events at one landmark, cut at the horizon."""
        chosen = self["landmarks"] == landmark
        durations, events = self["durations"][chosen], self["events"][chosen]
        return np.minimum(durations, horizon), np.where(durations > horizon, 0, events)

    def features(self, landmark: float) -> np.ndarray:
        """Each feature's mean over the windows."""
        return np.concatenate([split.x.mean(axis=1)[split.landmarks == landmark] for split in self.splits])


@dataclass(frozen=True)
class LandmarkRows:
    """The scored rows of one landmark."""

    landmark: float
    origin: float
    rows: np.ndarray  # (N,) their places among the scored rows of all landmarks
    outcomes: metrics.Sample
    train: tuple[np.ndarray, np.ndarray]  # labels that fit the baseline; may be empty
    causes: dict[int, str]
    grid: np.ndarray  # (100,) the times of integrated scores
    times: list[float]  # of single-time scores
    curves: dict[str, np.ndarray]  # model to (N, K, 100)
    risks: dict[str, np.ndarray]  # model to (N, K, times)
    subgroups: dict[tuple[str, str], np.ndarray]  # column and value to row numbers

    @cached_property
    def at_exit(self) -> dict[str, np.ndarray]:
        """MatchedModel to (N, K): each row's risks at its own duration."""
        labels = self.outcomes.durations, self.outcomes.events
        return {
            model: metrics.at_own_time(labels, cif, self.grid, self.origin)
            for model, cif in self.curves.items()
        }

    @property
    def censored_early(self) -> int:
        return int(((self.outcomes.events == 0) & (self.outcomes.durations < self.grid[-1])).sum())


def cohorts(tensors: Tensors, models: Sequence[MatchedModel], options: Options) -> Iterator[LandmarkRows]:
    scored = SplitRows(tensors, options.split)
    # Another hospital's export has no rows that the model trained on, so its own rows fit the baseline.
    reference = SplitRows(tensors, "all" if options.split == "all" else "train")
    groups = {column: scored.group(column) for column in options.by}
    for landmark in np.unique(scored["landmarks"]).tolist():
        rows = np.flatnonzero(scored["landmarks"] == landmark)
        origin = float(scored["origins"][rows[0]])
        if origin >= options.horizon:
            continue
        grid = metrics.score_times(origin, options.horizon)
        times = [time for time in options.times if time > origin]
        labels, train = scored.labels(landmark, options.horizon), reference.labels(landmark, options.horizon)
        censoring = None
        if options.censoring == "cox" and ((labels[1] == 0) & (labels[0] < options.horizon)).any():
            censoring = _cox_censoring(train, reference, scored, landmark, options.horizon)
        yield LandmarkRows(
            landmark,
            origin,
            rows,
            metrics.Sample(*labels, censoring=censoring),
            train,
            tensors.causes,
            grid,
            times,
            curves={model.name: _curves(model, rows, grid, origin) for model in models},
            risks={model.name: _curves(model, rows, np.array(times), origin) for model in models},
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
