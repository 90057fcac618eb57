"""The rows being scored, how often each resample holds them, and their censoring weights."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from inspect import signature
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from survhouse.errors import SurvhouseError
from survhouse.metrics._arrays import distinct, remaining, running, share, sum_by
from survhouse.predictions import TOLERANCE

Labels = tuple[ArrayLike, ArrayLike]  # (durations, events)


class UndefinedMetric(SurvhouseError):
    """These rows give the metric no value. The message says why."""


@dataclass(frozen=True)
class Censoring:
    """A fitted chance of being followed until just before t: G(t-|x) = exp(-hazard(t-) * relative(x))."""

    times: np.ndarray  # (M,) when rows were censored
    hazard: np.ndarray  # (M + 1,) cumulative: 0, then its value after each time
    relative: np.ndarray | float = 1.0  # (N, 1) for the scored rows

    def weights(self, times: np.ndarray) -> np.ndarray:
        """1 / G(t-), at times (J,) that all rows share or (N, 1) of their own."""
        return np.exp(self.hazard[np.searchsorted(self.times, times)] * self.relative)

    def of(self, rows: np.ndarray) -> "Censoring":
        """The same model, for some of the scored rows."""
        return replace(self, relative=self.relative[rows]) if isinstance(self.relative, np.ndarray) else self


class Sample:
    """Outcomes, with `counts` (N, B): the whole number of times that each of B resamples holds each row.

    Censoring weights come from `censoring`, or else from the Kaplan-Meier curve of each resample.
    """

    def __init__(
        self,
        durations: ArrayLike,
        events: ArrayLike,
        counts: np.ndarray | None = None,
        censoring: Censoring | None = None,
    ) -> None:
        self.durations, codes = np.asarray(durations, dtype=float), np.asarray(events)
        if self.durations.ndim != 1 or codes.shape != self.durations.shape or not codes.size:
            raise SurvhouseError("durations and events must be two lists of the same length, not empty.")
        if not (self.durations.min() >= 0 and self.durations.max() < np.inf):
            raise SurvhouseError("durations must be finite and not negative.")
        is_whole = codes.dtype.kind in "biu" or (codes.dtype.kind == "f" and (codes % 1 == 0).all())
        if not is_whole or codes.min() < 0:
            raise SurvhouseError("events must be 0 for a censored row, or a cause 1, 2, ...")
        self.events = codes.astype(np.intp, copy=False)
        self.resampled, self.censoring = counts is not None, censoring
        counts = np.ones((len(codes), 1)) if counts is None else np.asarray(counts)
        self.counts = counts if counts.dtype.kind == "f" else counts.astype(float)
        if self.counts.ndim != 2 or len(self.counts) != len(codes):
            raise SurvhouseError(f"counts must have shape ({len(codes)}, resamples).")

    def __len__(self) -> int:
        return len(self.durations)

    @cached_property
    def size(self) -> np.ndarray:
        """(B,) rows in each resample."""
        return self.counts.sum(axis=0)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The mean of values (N, ...) in each resample, (..., B)."""
        return values.T.astype(self.counts.dtype, copy=False) @ self.counts / self.size

    def take(self, rows: np.ndarray) -> "Sample":
        """The numbered rows alone, in the same resamples."""
        counts = self.counts.take(rows, axis=0) if self.resampled else None
        return Sample(
            self.durations[rows], self.events[rows], counts, self.censoring and self.censoring.of(rows)
        )

    @cached_property
    def order(self) -> np.ndarray:
        return np.argsort(self.durations)

    @cached_property
    def sorted_durations(self) -> np.ndarray:
        return self.durations[self.order]

    def place(self, edges: np.ndarray, side: Literal["left", "right"] = "left") -> np.ndarray:
        """`np.searchsorted(edges, durations, side)`, several times faster for reusing one sort."""
        cuts = np.searchsorted(self.sorted_durations, edges, "right" if side == "left" else "left")
        places = np.empty(len(self), np.intp)
        places[self.order] = np.bincount(cuts, minlength=len(self) + 1)[:-1].cumsum()
        return places

    def life_table(self, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows at risk (E, B) and rows leaving by event code (codes, E, B), in steps that end at `edges`.

        Curves from it are exact if every censoring time before the last edge is an edge.
        """
        codes, steps = self.events.max() + 1, len(edges) + 1
        cells = self.events * steps + self.place(edges)
        leaving = sum_by(cells, codes * steps, self.counts).reshape(codes, steps, -1)
        return remaining(leaving.sum(axis=0))[:-2], leaving[:, :-1]

    @cached_property
    def event_table(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The M event times, with the events and the rows at risk at each, (M, B)."""
        times = distinct(self.durations.compress(self.events > 0))
        last_seen = self.place(times, "right") - 1
        ended = sum_by(np.where(self.events > 0, last_seen, -1), len(times), self.counts)
        return times, ended, remaining(sum_by(last_seen, len(times), self.counts))[:-1]

    @cached_property
    def censoring_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """The M censoring times, and Kaplan-Meier's G (M + 1, B) before each and after the last."""
        times = distinct(self.durations.compress(self.events == 0))
        at_risk, leaving = self.life_table(times)
        exposed = at_risk - leaving[1:].sum(axis=0)  # at a tied time, events come first
        return times, running(np.multiply, 1 - share(leaving[0], exposed))

    @cached_property
    def marginal_event_weights(self) -> np.ndarray:
        """(N, B) count / G(T-), by Kaplan-Meier."""
        times, curve = self.censoring_curve
        if len(times) == 0 or times[0] == self.durations.max():
            return self.counts
        return share(self.counts, curve.take(self.place(times), axis=0))

    @cached_property
    def event_weights(self) -> np.ndarray:
        """(N, B) count / G(T-): the weight of a row once its event has happened."""
        if self.censoring is None:
            return self.marginal_event_weights
        weights = self.censoring.weights(self.durations[:, None]).astype(self.counts.dtype)
        return self.counts * np.nan_to_num(
            weights, posinf=0
        )  # `require_follow_up` refuses one that is needed

    def waiting_weights(self, times: np.ndarray) -> np.ndarray:
        """(J, B) Kaplan-Meier's 1 / G(t-): the weight of a row that is still event-free. NaN if G is 0."""
        censored_at, curve = self.censoring_curve
        followed = curve[np.searchsorted(censored_at, times)]
        return 1 / np.where(followed > 0, followed, np.nan)

    def steps_waited(self, times: np.ndarray) -> np.ndarray:
        """(N,) at how many of the times each row is known to be event-free."""
        return np.where(self.events > 0, self.place(times), self.place(times, "right"))

    def weights_at(self, time: float, rows: np.ndarray | None = None) -> np.ndarray:
        """(N, B) count times censoring weight at one time, of all or the numbered `rows`; 0 once censored."""
        self.require_follow_up(time)
        rows, times = np.arange(len(self)) if rows is None else rows, np.array([time])
        durations, has_event = self.durations[rows], self.events[rows] > 0
        ended, lost = np.flatnonzero(has_event & (durations <= time)), ~has_event & (durations < time)
        later = (
            self.waiting_weights(times) if self.censoring is None else self.censoring.of(rows).weights(times)
        )
        weights = self.counts.take(rows, axis=0)
        if (later != 1).any():
            weights *= later.astype(weights.dtype)
            weights[ended] = self.event_weights.take(rows[ended], axis=0)
        weights[lost] = 0
        return weights

    @cached_property
    def followed_until(self) -> float:
        """The longest duration if a row was censored then. If none was, every later outcome is known."""
        last = self.durations.max()
        return last if (self.events[self.durations == last] == 0).any() else np.inf

    def require_follow_up(self, time: float) -> None:
        """Refuse a time at which G is 0."""
        if time > self.followed_until:
            last = np.floor(100 * self.followed_until) / 100  # rounded down, so that it can be typed
            raise UndefinedMetric(f"time {time:g} is past follow-up; the last that can be scored is {last:g}")
        if self.censoring is not None:
            needed = np.where(
                self.events > 0, np.minimum(self.durations, time), time * (self.durations >= time)
            )
            if not np.isfinite(self.censoring.weights(needed[:, None])).all():
                raise UndefinedMetric(f"the censoring model gives a row no chance of follow-up to {time:g}")

    def require_cases(self, cause: int, time: float = np.inf) -> np.ndarray:
        """(N,) whether each row had the cause by the time. Undefined if none did."""
        cases = (self.events == cause) & (self.durations <= time)
        if not cases.any():
            raise UndefinedMetric(
                f"no event of cause {cause}" + (f" by time {time:g}" if time < np.inf else "")
            )
        return cases

    def per_row(self, values: ArrayLike, *shape: int, probabilities: bool = False) -> np.ndarray:
        """Check that there is one finite prediction, or array of this shape, for each row."""
        values = np.asarray(values, dtype=float)
        if values.shape != (len(self), *shape):
            raise SurvhouseError(f"predictions have shape {values.shape}; expected {(len(self), *shape)}.")
        low, high = values.min(), values.max()
        if not np.isfinite([low, high]).all():
            raise SurvhouseError("predictions hold NaN or infinite values.")
        if probabilities and (low < -TOLERANCE or high > 1 + TOLERANCE):
            raise SurvhouseError("predictions must be probabilities, but some are outside [0, 1].")
        return values

    def probabilities(self, values: ArrayLike, *shape: int) -> np.ndarray:
        return self.per_row(values, *shape, probabilities=True)


def rising(times: ArrayLike) -> np.ndarray:
    times = np.asarray(times, dtype=float)
    if times.ndim != 1 or not times.size or not np.isfinite(times).all() or (np.diff(times) <= 0).any():
        raise SurvhouseError("times must be a list of finite numbers in rising order.")
    return times


def metric(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let a function of a `Sample` take `(durations, events)` and an optional `censoring` in its place.

    Given a `Sample`, results have a last axis for its resamples, and are NaN in one that leaves them
    undefined. Given plain arrays, they have no such axis.
    """
    parameters = list(signature(function).parameters)[1:]

    @wraps(function)
    def either(
        outcomes: Sample | Labels, *args: Any, censoring: Censoring | None = None, **kwargs: Any
    ) -> Any:
        if (dict(zip(parameters, args, strict=False)) | kwargs).get("cause", 1) < 1:
            raise SurvhouseError("cause must be 1, 2, ...: 0 is censoring.")
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            if isinstance(outcomes, Sample):
                if censoring is not None:
                    raise SurvhouseError("Give `censoring` to the Sample, not to the metric.")
                return function(outcomes, *args, **kwargs)
            if not isinstance(outcomes, tuple) or len(outcomes) != 2:
                raise SurvhouseError("The first argument must be the pair (durations, events).")
            return _only_resample(function(Sample(*outcomes, censoring=censoring), *args, **kwargs))

    return either


def _only_resample(result: Any) -> Any:
    if isinstance(result, tuple):
        return type(result)(*map(_only_resample, result))
    return float(result[0]) if result.ndim == 1 else result[..., 0]
