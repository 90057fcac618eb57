"""What a report holds, in order."""

from collections.abc import Iterator

from survhouse.reporting import baseline, features, flow, methods, model_inputs, model_tables, outcomes
from survhouse.reporting.cohort import Cohort
from survhouse.reporting.exhibits import Exhibit
from survhouse.reporting.model_charts import ModelCharts
from survhouse.reporting.moments import columns_of, moments_of
from survhouse.reporting.privacy import FEWEST
from survhouse.reporting.scores import SavedScores
from survhouse.reporting.sweep import SweepGrid, sweep_grid


def exhibits(
    cohort: Cohort, scores: SavedScores | None, grid: SweepGrid | None
) -> Iterator[tuple[str, Exhibit]]:
    """Each exhibit, with the title of its section."""
    tensors = cohort.tensors
    if not cohort.is_large_enough:
        yield "Data", f"The cohort has fewer than {FEWEST} patients, so nothing about them is shown."
    else:
        yield from (("Data", exhibit) for exhibit in _data(cohort))
        if scores:
            yield from (("Models", exhibit) for exhibit in _models(scores, cohort))
        if grid:
            yield from (("Models", exhibit) for exhibit in sweep_grid(grid, tensors))
    yield "Methods", methods.data_paragraph(tensors)
    if scores:
        yield from (("Methods", sentence) for sentence in model_inputs.differences(scores, tensors))
        yield "Methods", methods.scores_paragraph(scores)
    if cohort.is_large_enough:  # the ids behind the checksum of a few rows could be guessed
        yield "Methods", methods.checksums(tensors)
    yield "Methods", methods.settings_table(tensors)


def _data(cohort: Cohort) -> Iterator[Exhibit]:
    dynamic, numeric = columns_of(cohort, "dynamic"), columns_of(cohort, "dynamic", "static")
    names = [cohort.tensors.manifest["features"][column]["name"] for column in numeric]
    crosstab, steps = baseline.Crosstab(cohort), outcomes.steps_of(cohort)
    moments = moments_of(cohort, crosstab.groups, numeric)
    yield flow.flow_diagram(cohort)
    yield from flow.by_landmark(cohort)
    yield from baseline.baseline(crosstab, moments[:, 0, len(dynamic) :])
    yield outcomes.survival_curve(cohort, steps)
    if steps:
        yield outcomes.duration_histogram(cohort, steps)
    yield features.trajectories(cohort, dynamic)
    if dynamic:
        yield features.measurements(cohort, moments[0, :, : len(dynamic)], names[: len(dynamic)])
    if numeric:
        yield features.missingness_and_drift(cohort, moments[1 : 1 + len(cohort.splits)], names)
    yield from flow.dropped(cohort)
    yield baseline.coverage(crosstab)


def _models(scores: SavedScores, cohort: Cohort) -> Iterator[Exhibit]:
    landmark = cohort.landmark
    yield from model_inputs.differences(scores, cohort.tensors)
    yield model_inputs.table(scores, cohort.tensors)
    yield from methods.limits(scores)
    yield from model_tables.comparison(scores, landmark)
    yield from model_tables.across_landmarks(scores)
    yield from ModelCharts(scores, landmark)
    if scores.causes_shown(landmark):
        yield model_tables.subgroups(scores, landmark)
