"""The three figures that every export writes."""

from pathlib import Path

import numpy as np

from survhouse.reporting import canvas, features, outcomes
from survhouse.reporting.cohort import Cohort
from survhouse.reporting.moments import columns_of
from survhouse.tensors.load import Tensors

_PANELS, _ROWS_TO_RANK_BY = 6, 5000


def write_export_figures(tensors: Tensors, folder: Path) -> None:
    """Draw the first landmark, under the report's disclosure rule. The same rows give the same bytes."""
    cohort = Cohort(tensors)
    steps, dynamic = outcomes.steps_of(cohort), columns_of(cohort, "dynamic")
    sample = tensors.train.mask[:: 1 + len(tensors.train) // _ROWS_TO_RANK_BY]
    commonest = np.argsort(-sample.sum(axis=0).sum(axis=0)[dynamic], kind="stable")[:_PANELS]
    folder.mkdir(exist_ok=True)
    with canvas.house_style():
        for name, chart in {
            "survival_curve": outcomes.survival_curve(cohort, steps),
            "duration_histogram": outcomes.duration_histogram(cohort, steps),
            "feature_trajectories": features.trajectories(cohort, [dynamic[index] for index in commonest]),
        }.items():
            figure = canvas.notice(chart) if isinstance(chart, str) else chart.figure
            canvas.save(figure, folder / f"{name}.png", dpi=130)
