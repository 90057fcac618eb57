"""From a cohort's values to tidy rows: intervals, paired differences, and notes on what is missing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from survhouse.evaluation.cohorts import ANY_CAUSE, LandmarkRows
from survhouse.evaluation.values import Key, Values
from survhouse.metrics import kaplan_meier_censoring
from survhouse.metrics.bootstrap import FEWEST_EVENTS

Row = dict[str, Any]

_KEY, _VALUE = ("model", "landmark", "cause", "metric", "time"), ("value", "low", "high")
_PAIR, _GROUP = ("model", "reference", *_KEY[1:]), ("column", "group", "rows", "events")
COLUMNS = {
    "metrics": (*_KEY, *_VALUE),
    "differences": (*_PAIR, *_VALUE),
    "over_time": (*_KEY, *_VALUE),
    "calibration": (*_KEY, "bin", "rows", "events", "predicted", *_VALUE),
    "d_calibration": (*_KEY, "bin", *_VALUE),
    "decision_curves": (*_KEY, "threshold", *_VALUE),
    "subgroups": (*_KEY, *_GROUP, *_VALUE),
    "subgroup_differences": (*_PAIR, *_GROUP, *_VALUE),
    "dependence": (*_KEY, "kendall_tau", *_VALUE),
    "dependence_differences": (*_PAIR, "kendall_tau", *_VALUE),
    "outcomes": ("landmark", "cause", "name", "rows", "events"),
    "censoring": (
        "landmark",
        "censoring_model",
        "rows",
        "censored",
        "share_censored",
        "largest_weight",
        "order_survives",
    ),
    "notes": ("table", *_KEY, "column", "group", "kind", "reason"),
}
_DIFFERENCES = {
    "metrics": "differences",
    "subgroups": "subgroup_differences",
    "dependence": "dependence_differences",
}
_NOT_COMPARED = {"d_calibration_p", "one_calibration_p", "net_benefit_treat_all"}
_LEAST_DEFINED = 0.9  # the share of resamples that an interval needs

# These need censoring to be independent only given the features: the first always, the rest with Cox weights.
_UNWEIGHTED = {"nll", "d_calibration", "d_calibration_p", "d_calibration_competing"}
_WEIGHTED = {"ibs", "gain", "ibll", "brier", "auc", "calibration_slope", "calibration_intercept"}


def cohort_rows(
    cohort: LandmarkRows, estimates: Values, resampled: Sequence[Values], assumptions: Mapping[str, str]
) -> Iterator[tuple[str, Row]]:
    """Every row for one landmark, with the name of its table. `assumptions` is each model's, on censoring."""
    rivals = defaultdict(list)
    for key, (value,) in estimates.by_key.items():
        if key.table not in COLUMNS:
            continue
        batches = [] if _too_few(cohort, key) else resampled
        draws = np.concatenate([[], *(batch.by_key[key] for batch in batches)])
        row = _columns(cohort, key) | _with_interval(value, draws)
        yield key.table, row
        for kind, reason in _notes(cohort, key, row, draws, estimates, assumptions):
            yield "notes", _columns(cohort, key) | {"table": key.table, "kind": kind, "reason": reason}
        if key.table in _DIFFERENCES and key.metric not in _NOT_COMPARED:
            rivals[key._replace(model=None)].append((key.model, value, draws))
    for key, models in rivals.items():
        for (reference, base, base_draws), (model, value, draws) in combinations(models, 2):
            paired = draws - base_draws if len(draws) == len(base_draws) else np.array([])
            pair = {"model": model, "reference": reference}
            yield _DIFFERENCES[key.table], _columns(cohort, key) | pair | _with_interval(value - base, paired)
    for cause, name in cohort.causes.items():
        counts = {"rows": len(cohort.rows), "events": int((cohort.outcomes.events == cause).sum())}
        yield "outcomes", {"landmark": cohort.landmark, "cause": cause, "name": name} | counts
    yield "censoring", _censoring(cohort, estimates)


def _columns(cohort: LandmarkRows, key: Key) -> Row:
    return key._asdict() | dict(key.detail) | {"landmark": cohort.landmark}


def _too_few(cohort: LandmarkRows, key: Key) -> str | None:
    """Why a value rests on too few patients for an interval or a ranking, if it does."""
    detail = dict(key.detail)
    subgroup = (detail["column"], detail["group"]) if "group" in detail else None
    cases, others = cohort.people(key.cause or ANY_CAUSE, key.time, subgroup)
    when = f" by {key.time:g} h" if key.time else ""
    if cases < FEWEST_EVENTS:
        return f"fewer than {FEWEST_EVENTS} patients had the event{when}"
    if key.time and others < FEWEST_EVENTS:
        return f"fewer than {FEWEST_EVENTS} patients are known not to have had the event{when}"
    return None


def _with_interval(value: float, draws: np.ndarray) -> Row:
    """A 95% percentile interval, stretched to hold the value: resampling inflates calibration errors."""
    defined = draws[np.isfinite(draws)]
    if not np.isfinite(value):
        return dict.fromkeys(_VALUE)
    if not len(defined) or len(defined) < _LEAST_DEFINED * len(draws):
        return {"value": float(value), "low": None, "high": None}
    low, high = np.quantile(defined, [0.025, 0.975])
    return {"value": float(value), "low": float(min(low, value)), "high": float(max(high, value))}


def _notes(
    cohort: LandmarkRows,
    key: Key,
    row: Row,
    draws: np.ndarray,
    estimates: Values,
    assumptions: Mapping[str, str],
) -> Iterator[tuple[str, str]]:
    if row["value"] is None:
        yield "undefined", estimates.reasons.get(key, "the rows or their risks vary too little")
        return
    if reason := _too_few(cohort, key):
        yield "few_events", reason
    elif len(draws) and row["low"] is None:
        yield "no_interval", f"undefined in over {1 - _LEAST_DEFINED:.0%} of resamples"
    conditional = _UNWEIGHTED | (_WEIGHTED if cohort.outcomes.censoring else set())
    at_stake = key.table == "metrics" and cohort.censored_early and key.metric not in conditional
    if at_stake and assumptions[str(key.model)] == "conditional":
        yield "assumes_more", "assumes that censoring is unrelated to the features, which the model does not"


def _censoring(cohort: LandmarkRows, estimates: Values) -> Row:
    outcomes, fitted = cohort.outcomes, "cox" if cohort.outcomes.censoring else "kaplan_meier"
    # A row's weight grows until its event, or until the last time scored before it is censored.
    last_scored = np.r_[0, cohort.grid][np.searchsorted(cohort.grid, outcomes.durations, side="right")]
    censoring = outcomes.censoring or kaplan_meier_censoring((outcomes.durations, outcomes.events))
    with np.errstate(over="ignore"):
        weights = censoring.weights(np.where(outcomes.events > 0, outcomes.durations, last_scored)[:, None])
    return {
        "landmark": cohort.landmark,
        "censoring_model": fitted if cohort.censored_early else "none",
        "rows": len(outcomes),
        "censored": cohort.censored_early,
        "share_censored": cohort.censored_early / len(outcomes),
        "largest_weight": float(weights.max()),
        "order_survives": _order_survives(cohort, estimates),
    }


def _order_survives(cohort: LandmarkRows, estimates: Values) -> bool | None:
    """Whether the models' order by IBS is the same at each Kendall's tau, for causes with enough events."""
    scores: dict[tuple, list[float]] = defaultdict(list)
    for key, (value,) in estimates.by_key.items():
        if key.table == "dependence" and not _too_few(cohort, key):
            scores[key.cause, key.detail].append(value)
    table = np.array(list(scores.values()))
    if not scores or table.shape[1] < 2 or np.isnan(table).any():
        return None
    orders = {(cause, *np.argsort(values, kind="stable")) for (cause, _), values in scores.items()}
    return len(orders) == len({cause for cause, _ in scores})
