"""The comparison of models, as tables."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from survhouse.evaluation.tables import Row
from survhouse.reporting.exhibits import Exhibit, Table
from survhouse.reporting.privacy import FEWEST, count_text, is_small, suppress
from survhouse.reporting.scores import SavedScores, interval, values, where
from survhouse.reporting.wording import capitalised, listed, plain

_OVER_SPAN = {"ibs": "IBS", "gain": "Gain", "c_competing": "Concordance"}
_AT_TIME = {"auc": "AUC", "brier": "Brier", "ici": "ICI", "calibration_slope": "Calibration slope"}


def comparison(scores: SavedScores, landmark: float) -> Iterator[Exhibit]:
    """Scores, their paired differences, and scores at single times."""
    shown = scores.causes_shown(landmark)
    if absent := [name for cause, name in scores.causes.items() if cause not in shown]:
        yield (
            f"No scores are shown for {listed(absent)}: at this landmark, the scored rows hold fewer than "
            f"{FEWEST} patients with that outcome, or none."
        )
    overall: list[list[str]] = []
    gaps: list[list[str]] = []
    at_times: list[list[str]] = []
    for cause, name in shown.items():
        best, *others = models = scores.ranked(landmark, [cause])
        found, pairs = (
            scores.rows(table, landmark=landmark, cause=cause) for table in ("metrics", "differences")
        )
        overall += [[capitalised(name)], *([model, *_cells(found, model, _OVER_SPAN)] for model in models)]
        pairs = [*where(pairs, reference=best), *map(_reversed, where(pairs, model=best))]
        gaps += [[f"{capitalised(name)}, less {best}"]] if others else []
        gaps += [[model, *_cells(pairs, model, _OVER_SPAN, "+")] for model in others]
        for time in scores.times_shown(landmark, cause):
            at_times += [[f"{capitalised(name)} by {time:g} h"]]
            at_times += [[model, *_cells(where(found, time=time), model, _AT_TIME)] for model in models]

    header, brackets = ["Model", *_OVER_SPAN.values()], _brackets(scores)
    if overall:
        note = (
            "IBS is the integrated Brier score: lower is better, and it orders the models. Gain is the "
            f"share of the IBS of a curve with no features that a model removes.{brackets}"
        )
        yield Table("model_comparison", "Comparison of models", header, overall, note)
    if gaps:
        note = (
            f"Each model's score less that of the model with the lowest IBS, on the same resamples.{brackets}"
        )
        yield Table("paired_differences", "Paired differences", header, gaps, note)
    if at_times:
        note = f"ICI is the integrated calibration index: lower is better. The slope should be 1.{brackets}"
        yield Table("scores_at_times", "Scores at set times", ["Model", *_AT_TIME.values()], at_times, note)


def across_landmarks(scores: SavedScores) -> Iterator[Table]:
    landmarks = sorted({row["landmark"] for row in scores.rows("outcomes")})
    rows = []
    for landmark in landmarks if len(landmarks) > 1 else []:
        for cause, name in scores.causes_shown(landmark).items():
            found = scores.rows("metrics", landmark=landmark, cause=cause)
            rows += [[f"{capitalised(name)}, predicted at {landmark:g} h"]]
            rows += [[model, *_cells(found, model, _OVER_SPAN)] for model in scores.ranked(landmark, [cause])]
    if rows:
        header = ["Model", *_OVER_SPAN.values()]
        yield Table("scores_by_landmark", "Scores at each landmark", header, rows, _brackets(scores).strip())


def subgroups(scores: SavedScores, landmark: float) -> Exhibit:
    if not scores.settings["by"]:
        return "No subgroups were scored. To add them, pass --by to survhouse evaluate."
    rows = []
    for column, (cause, name) in product(scores.settings["by"], scores.causes_shown(landmark).items()):
        found = scores.rows("subgroups", landmark=landmark, cause=cause, column=column)
        groups = list({row["group"]: row for row in found}.values())
        stays, events = values(groups, "rows", "events").astype(int)
        labels, cases = scores.scored.group(column), scores.cases(landmark, cause)
        is_shown = np.array([scores.are_enough(cases & (labels == row["group"])) for row in groups])
        is_shown &= ~is_small(stays - events)
        sums = np.ones((1, len(groups)))
        hide_stays = suppress(stays, sums, ~is_shown)
        hide_events = suppress(events, sums, ~is_shown & (events > 0)) | hide_stays
        rows += [[f"{capitalised(name)}, by {plain(column).lower()}"]] if is_shown.any() else []
        models = scores.ranked(landmark, [cause])
        for index in np.flatnonzero(is_shown):
            group, blank = groups[index]["group"], ["", ""]
            counts = [
                count_text(stays[index], hide_stays[index]),
                count_text(events[index], hide_events[index]),
            ]
            of_group = where(found, group=group)
            rows += [
                [
                    group or "Not recorded",
                    model,
                    *(blank if rank else counts),
                    *_cells(of_group, model, _OVER_SPAN),
                ]
                for rank, model in enumerate(models)
            ]
    if not rows:
        return f"No subgroup is shown: none has {FEWEST} patients with an event."
    note = f"Groups with fewer than {FEWEST} patients with the outcome are left out.{_brackets(scores)}"
    header = ["Group", "Model", "Stays", "Events", *_OVER_SPAN.values()]
    return Table("subgroups", "Scores in subgroups", header, rows, note, labels=2)


def _cells(rows: list[Row], model: str, metrics: dict[str, str], sign: str = "") -> list[str]:
    return [interval(where(rows, model=model, metric=metric), sign) for metric in metrics]


def _reversed(row: Row) -> Row:
    opposite = {"value": "value", "low": "high", "high": "low"}
    return (
        row
        | {"model": row["reference"]}
        | {name: row[other] and -row[other] for name, other in opposite.items()}
    )


def _brackets(scores: SavedScores) -> str:
    return " Brackets hold 95% intervals." if scores.settings["resamples"] else ""
