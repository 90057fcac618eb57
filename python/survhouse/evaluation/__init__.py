"""Score any models' predictions against an export, with paired intervals.

export + predictions -> models -> cohorts -> measures, once and for each resample -> tables -> summary
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from survhouse.errors import SurvhouseError
from survhouse.evaluation.cohorts import cohorts
from survhouse.evaluation.measures import measure
from survhouse.evaluation.models import MatchedModel, Sources, match
from survhouse.evaluation.options import Options
from survhouse.evaluation.resampling import resample
from survhouse.evaluation.rows import SplitRows, fingerprints_of, pack_left_out
from survhouse.evaluation.summary import summarise
from survhouse.evaluation.tables import COLUMNS, Row, cohort_rows
from survhouse.overwriting import require_writable, results_folder
from survhouse.predictions import TOLERANCE
from survhouse.provenance import inputs_offered, task_of
from survhouse.spreadsheet import write_csv
from survhouse.tensors.load import Tensors, load

FORMAT_VERSION = 1
SETTINGS = "scores.json"
_FILES = (*(f"{name}.csv" for name in COLUMNS), SETTINGS)
_FEW_CLUSTERS = 20


@dataclass(frozen=True, repr=False)
class Scores:
    """The rows of each output file, by its name without `.csv`. Printing gives the comparison."""

    tables: dict[str, list[Row]]
    settings: dict[str, Any]

    def __repr__(self) -> str:
        return summarise(self.tables, self.settings)

    def save(self, out: str | Path) -> None:
        with results_folder(out, "evaluate", _FILES, wait_seconds=60) as stage:
            for name, rows in self.tables.items():
                write_csv(stage / f"{name}.csv", COLUMNS[name], rows)
            (stage / SETTINGS).write_text(json.dumps(self.settings, indent=2) + "\n")


def evaluate(
    tensors: str | Path | Tensors,
    predictions: Sources,
    out: str | Path | None = None,
    *,
    split: str = "test",
    times: Sequence[float] | None = None,
    horizon: float | None = None,
    goal: str = "probability",
    threshold: float = 0.1,
    by: str | Sequence[str] = (),
    censoring: str = "km",
    resamples: int = 1000,
    bootstrap_by: str = "patient",
    seed: int = 0,
    ignore_unknown_stays: bool = False,
) -> Scores:
    """Score predictions files, or a dict of name to file or `Predictions`, and write the tables to `out`.

    The options are those of `survhouse evaluate`. `times` defaults to the horizon.
    """
    tensors = tensors if isinstance(tensors, Tensors) else load(tensors)
    end = tensors.horizon if horizon is None else horizon
    options = Options.parse(
        {"split": split, "horizon": end, "times": [end] if times is None else times, "goal": goal}
        | {"threshold": threshold, "by": by, "censoring": censoring, "resamples": resamples}
        | {"bootstrap_by": bootstrap_by, "seed": seed}
    )
    options.times, split = sorted(set(options.times)), options.split
    options.check(tensors.horizon, list(tensors.test.groups))
    models, scored = match(predictions, tensors, split, horizon, ignore_unknown_stays)
    clusters = _clusters(scored, options)
    if out is not None:
        require_writable(out, "evaluate", _FILES)

    tables: dict[str, list[Row]] = {name: [] for name in COLUMNS}
    assumptions = {model.name: model.predictions.censoring for model in models}
    ends = {}
    for cohort in cohorts(tensors, scored, models, options):
        ends[f"{cohort.landmark:g}"] = float(cohort.grid[-1])
        estimates = measure(cohort, cohort.outcomes, options.threshold)
        resampled = list(resample(cohort, clusters, options))
        for name, row in cohort_rows(cohort, estimates, resampled, assumptions):
            tables[name].append({column: row.get(column) for column in COLUMNS[name]})

    settings = {
        "format_version": FORMAT_VERSION,
        **options.model_dump(),
        "models": list(assumptions),
        "notes": list(_notes(models, scored, clusters, options)),
        "task": task_of(tensors.manifest["settings"], tensors.causes.values()),
        "rows": fingerprints_of(tensors, split),
        "left_out": pack_left_out(tensors, split, scored),
        "export_inputs": inputs_offered(tensors.manifest),
        "origins": {model.name: model.predictions.provenance.model for model in models},
        "scored_until": ends,
    }
    scores = Scores(tables, settings)
    if out is not None:
        scores.save(out)
    return scores


def _clusters(scored: SplitRows, options: Options) -> np.ndarray:
    """The number of each row's patient or hospital. Refuses rows that cannot be scored as asked."""
    if options.times[0] <= (origin := scored.origins.min()):
        raise SurvhouseError(
            f"Time {options.times[0]:g} is not after the landmark, {origin:g} h. "
            "--times and --horizon are hours from the start of the stay."
        )
    labels = scored.patient_ids if options.bootstrap_by == "patient" else scored.group(options.bootstrap_by)
    clusters = np.unique(labels, return_inverse=True)[1]
    if options.resamples and not clusters.any():
        raise SurvhouseError(
            f"All scored rows have the same {options.bootstrap_by}, so there is nothing to resample. "
            "Choose another --bootstrap-by, or pass --resamples 0."
        )
    return clusters


def _notes(
    models: Sequence[MatchedModel], scored: SplitRows, clusters: np.ndarray, options: Options
) -> Iterator[str]:
    origins = scored.origins
    if options.resamples and (count := clusters.max() + 1) < _FEW_CLUSTERS:
        yield f"intervals are too narrow with only {count} clusters ({options.bootstrap_by}) to resample."
    if left_out := int((~scored.is_kept).sum()):
        yield (
            f"{left_out:,} of {len(scored.is_kept):,} rows are left out for every model, because one was "
            "trained on those people."
        )
    if late := int((origins >= options.horizon).sum()):
        yield f"{late:,} rows have a landmark at or past the horizon, and are not scored."
    for model in models:
        predictions = model.predictions
        if predictions.provenance.model.get("may_have_seen"):
            yield f"{model.name} may have been trained on these people: it is too old to record them."
        if unknown := model.unknown_stays:
            yield f"{model.name} has {unknown:,} stays unknown to the export, which are not scored."
        step = np.searchsorted(predictions.times, origins, side="right") - 1
        if early := int(((predictions.cif[model.rows, :, step].sum(axis=1) > TOLERANCE) & (step >= 0)).sum()):
            yield (
                f"{model.name} gives {early:,} rows some risk by their landmark L, which is read as 0. "
                "Convert a model fitted from time 0 by [F(t) - F(L)] / S(L)."
            )
