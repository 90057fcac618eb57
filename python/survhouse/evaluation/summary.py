"""The printed comparison: one table for each landmark and cause, led by the metric that fits the goal."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from textwrap import fill
from typing import Any

from tabulate import tabulate

from survhouse.evaluation.cohorts import ANY_CAUSE
from survhouse.evaluation.measures import KENDALL_TAUS
from survhouse.evaluation.options import GOALS
from survhouse.evaluation.tables import Row

Tables = Mapping[str, Sequence[Row]]

_TITLES = {
    "ibs": "IBS",
    "gain": "gain",
    "c_competing": "concordance",
    "auc": "AUC",
    "mae_pseudo": "MAE in hours",
    "rmse_pseudo": "RMSE in hours",
    "ici": "ICI",
    "calibration_slope": "slope",
    "calibration_intercept": "intercept",
    "net_benefit": "net benefit",
    "net_benefit_treat_all": "treat all",
}
_LEADS = {
    "probability": "integrated Brier score (IBS); lower is better. Concordance is only a diagnostic",
    "ranking": "concordance; higher is better. It does not say whether the risks are right",
    "time": "mean absolute error (MAE) of the time to any event; lower is better",
    "calibration": "integrated calibration index (ICI); lower is better. Slope should be 1, intercept 0",
    "decision": "net benefit at a risk of {threshold:g}; higher is better. Treating no one scores 0",
}
_HIGHER_IS_BETTER = {"c_competing", "net_benefit"}
_NOTABLE_CENSORING = 0.05  # the share of rows; with fewer, what is assumed of them moves a score little
_CENSORING = {"kaplan_meier": "Kaplan-Meier on the scored rows", "cox": "a Cox model of the features"}


def summarise(tables: Tables, settings: Mapping[str, Any]) -> str:
    rows = "all splits" if settings["split"] == "all" else f"the {settings['split']} split"
    lines = [
        f"Scores of {rows} up to {settings['horizon']:g} h. Gain is over the Aalen-Johansen curve of "
        f"{'the scored' if settings['split'] == 'all' else 'the training'} rows.",
        f"Ranked by {_LEADS[settings['goal']].format(**settings)}.",
    ]
    if settings["resamples"]:
        lines.append(
            f"95% intervals from {settings['resamples']:,} paired resamples by {settings['bootstrap_by']}."
        )
    for censoring in tables["censoring"]:
        here = {name: _where(rows, landmark=censoring["landmark"]) for name, rows in tables.items()}
        if (end := settings["scored_until"][f"{censoring['landmark']:g}"]) < settings["horizon"]:
            lines += [
                "",
                f"Follow-up ends before the horizon, so landmark {censoring['landmark']:g} h is scored up to "
                f"{end:g} h, while a few rows were still followed.",
            ]
        for outcome in here["outcomes"]:
            title = "Landmark {landmark:g} h, cause {cause} ({name}): {events:,} events in {rows:,} rows"
            lines += ["", title.format(**outcome), *_comparison(here, outcome["cause"], settings["goal"])]
            if not outcome["events"]:
                lines.append(
                    "With no event, these scores only reward low risks. Do not choose a model by them."
                )
        lines += ["", *_censoring(censoring), *_caution(censoring, here["notes"], settings["goal"])]
    return "\n".join([*lines, *(f"Note: {note}" for note in settings["notes"])])


def _comparison(tables: Tables, cause: int, goal: str) -> Iterator[str]:
    # Of a metric at several times, the last is shown.
    shown = {
        (row["model"], row["metric"]): row
        for row in tables["metrics"]
        if row["cause"] in (cause, ANY_CAUSE) and row["metric"] in GOALS[goal]
    }
    names = [name for name in GOALS[goal] if any(metric == name for _, metric in shown)]
    lead, sign = names[0], -1 if names[0] in _HIGHER_IS_BETTER else 1
    leads = {model: row for (model, metric), row in shown.items() if metric == lead}
    notes = [
        note
        for note in _where(tables["notes"], table="metrics")
        if (row := shown.get((note["model"], note["metric"])))
        and (note["cause"], note["time"]) == (row["cause"], row["time"])
    ]
    too_few = _where(notes, metric=lead, kind="few_events")
    is_ranked = len(leads) > 1 and not too_few and any(row["value"] is not None for row in leads.values())
    models = list(leads)
    if is_ranked:
        models.sort(key=lambda model: (leads[model]["value"] is None, sign * (leads[model]["value"] or 0)))
    times = [shown[models[0], name]["time"] for name in names]
    headers = [
        _TITLES[name] + (f" at {time:g} h" if time else "") for name, time in zip(names, times, strict=True)
    ]
    table = [[model, *(_interval(shown[model, name]) for name in names)] for model in models]
    if is_ranked:
        pairs = _where(tables["differences"], cause=leads[models[0]]["cause"], metric=lead, time=times[0])
        gaps = {row["model"]: row for row in _where(pairs, reference=models[0])}
        gaps |= {row["reference"]: _reversed(row) for row in _where(pairs, model=models[0])}
        headers.insert(1, "minus the best")
        for model, cells in zip(models, table, strict=True):
            cells.insert(2, _interval(gaps[model], "+") if model in gaps else "")
    yield tabulate(table, ["model", *headers], disable_numparse=True)
    if too_few:
        yield f"No interval and no ranking: {too_few[0]['reason']}, so any order could be chance."
        notes = [note for note in notes if note["reason"] != too_few[0]["reason"]]
    yield from _gaps(notes)


def _censoring(row: Row) -> Iterator[str]:
    if not row["censored"]:
        yield "Censoring model: none. 0% of rows are censored before the horizon; the largest weight is 1."
        return
    yield (
        f"Censoring model: {_CENSORING[row['censoring_model']]}. {row['share_censored']:.1%} of rows are "
        f"censored before the horizon; the largest weight is {row['largest_weight']:.3g}."
    )
    if row["order_survives"] is not None:
        verb = "survives" if row["order_survives"] else "CHANGES under"
        yield f"The order by IBS {verb} dependent censoring (Kendall's tau up to {KENDALL_TAUS[-1]})."


def _caution(censoring: Row, notes: Sequence[Row], goal: str) -> Iterator[str]:
    flagged = {note["metric"] for note in _where(notes, kind="assumes_more")}
    names = [_TITLES[name] for name in GOALS[goal] if name in flagged]
    if names and censoring["share_censored"] >= _NOTABLE_CENSORING:
        if censoring["censoring_model"] == "cox":
            yield f"Caution: for {' and '.join(names)}, censoring is taken to be unrelated to the features."
        else:
            yield "Caution: these scores take censoring to be unrelated to the features. Try --censoring cox."


def _gaps(notes: Sequence[Row]) -> Iterator[str]:
    """Why the printed table lacks a value or an interval."""
    leads = {"undefined": "Left empty", "no_interval": "No interval", "few_events": "No interval"}
    affected: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for note in notes:
        if note["kind"] in leads:
            affected[leads[note["kind"]], note["reason"]][_TITLES[note["metric"]]] = None
    for (lead, reason), names in affected.items():
        yield fill(f"{lead} ({reason}): {', '.join(names)}.", 110, subsequent_indent="  ")


def _interval(row: Row, sign: str = "") -> str:
    if row["value"] is None:
        return "undefined"
    style = f"{sign}.{4 if row['metric'] in ('ibs', 'ici', 'net_benefit', 'net_benefit_treat_all') else 3}f"
    bounds = "" if row["low"] is None else f" ({row['low']:{style}}, {row['high']:{style}})"
    return f"{row['value']:{style}}{bounds}"


def _reversed(row: Row) -> Row:
    opposite = {"value": "value", "low": "high", "high": "low"}
    return row | {name: row[other] and -row[other] for name, other in opposite.items()}


def _where(rows: Sequence[Row], **wanted: Any) -> list[Row]:
    return [row for row in rows if wanted.items() <= row.items()]
