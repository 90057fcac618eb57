"""To the task's few wide bins and back, for the models that need discrete time."""

import numpy as np

from survhouse.metrics import aalen_johansen
from survhouse.models.protocol import Rows, State, Task


def bin_numbers(task: Task, rows: Rows) -> np.ndarray:
    """(N,) the bin 1..B of an event, or how many bins a censored row survived.

    Censoring rounds to the nearest cut: always rounding down would inflate every hazard.
    """
    middles = task.cuts - np.diff(task.cuts, prepend=0) / 2
    survived = np.searchsorted(middles, rows.durations, side="right")
    return np.where(rows.events > 0, np.searchsorted(task.cuts, rows.durations) + 1, survived)


def fit_timing(task: Task, train: Rows) -> State:
    """When in its bin each cause strikes: as in the training rows, plus one event spread evenly."""
    curves = aalen_johansen((train.durations, train.events), task.times, causes=task.causes)
    bin_of_step = np.searchsorted(task.cuts, task.times)
    evenly = np.diff(task.times, prepend=0) / np.diff(task.cuts, prepend=0)[bin_of_step]
    events = np.diff(curves, prepend=0) * len(train) + evenly
    return {"timing": events / (events @ (bin_of_step[:, None] == bin_of_step))}


def incidence(task: Task, state: State, masses: np.ndarray) -> np.ndarray:
    """Cumulative incidence (N, K, J) from the chance (N, K, B) of each cause in each bin."""
    return (masses[:, :, np.searchsorted(task.cuts, task.times)] * state["timing"]).cumsum(axis=2)
