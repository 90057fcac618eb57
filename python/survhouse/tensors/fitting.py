"""Learn the preprocessing. Only training rows are read here."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from survhouse.errors import SurvhouseError
from survhouse.settings.export import ExportSettings
from survhouse.tensors.cells import Cells, Piece, sorting
from survhouse.tensors.preprocessing import OTHER, Column, Preprocessing
from survhouse.tensors.rows import Rows

MEDIAN_VALUES_AT_ONCE = 10_000_000
_ROUNDING = 1e-11  # a relative spread this small comes from averaging equal numbers

Dropped = list[dict[str, Any]]


def fit(rows: Rows, settings: ExportSettings) -> tuple[Preprocessing, Dropped]:
    """The preprocessing, less its `embedding`, and the features that it leaves out, with reasons."""
    cuts = _cuts(_training_event_times(rows), rows.horizon, settings)
    dropped: Dropped = []
    columns = [
        *_numeric_columns(rows, "dynamic", rows.dynamic, settings, dropped),
        *_numeric_columns(rows, "static", rows.static, settings, dropped),
        *_one_hot_columns(rows, settings, dropped),
    ]
    codes = _commonest_codes(rows, settings.top_n_codes) if rows.settings["icd"] else None
    return Preprocessing(settings, task_of(rows), _named_apart(columns), codes, None, cuts), dropped


def task_of(rows: Rows) -> dict[str, Any]:
    """What two warehouses must share for one's preprocessing to mean the same in the other."""
    names = ["outcome", "max_horizon_hours", "num_windows", "window_size_hours"]
    return {**{name: rows.settings[name] for name in names}, "causes": list(rows.causes.values())}


def _training_event_times(rows: Rows) -> np.ndarray:
    if not rows.count("train"):
        raise SurvhouseError("No patient fell in the training split. Raise `train`, or widen the cohort.")
    times = rows.con.sql(
        "select duration_hours::double as t from export_rows where split = 'train' and event > 0"
    )
    event_times = times.fetchnumpy()["t"]
    if not len(event_times):
        raise SurvhouseError(
            f"The training split has no events within the horizon of {rows.horizon:g} h. "
            "Widen the cohort, raise max_horizon_hours or choose another outcome."
        )
    return np.asarray(event_times)


def _cuts(event_times: np.ndarray, horizon: float, settings: ExportSettings) -> list[float]:
    steps = np.linspace(0, 1, settings.n_time_bins)[1:-1]
    inner = (
        steps * horizon if settings.discretisation_method == "uniform" else np.quantile(event_times, steps)
    )
    return sorted({0.0, *inner.tolist(), horizon})


def _is_dropped(kind: str, feature: str, share: float, settings: ExportSettings, dropped: Dropped) -> bool:
    if share > 0 and share >= settings.missingness_threshold:
        return False
    reason = "observed less often than missingness_threshold" if share else "never observed in training rows"
    dropped.append({"feature": feature, "kind": kind, "reason": reason, "observed_share": share})
    return True


def _numeric_columns(
    rows: Rows, kind: str, cells: Cells, settings: ExportSettings, dropped: Dropped
) -> Iterator[Column]:
    train = rows.pieces_of("train")
    n_windows = rows.count("train") * cells.n_windows
    counts, means, deviations = _moments(cells, train)
    method = settings.dynamic_method if kind == "dynamic" else settings.static_method
    typical = _medians(cells, train, counts) if method == "median" else means
    statistics = np.column_stack([counts, means, deviations, typical]).tolist()
    for feature, (count, mean, deviation, fill) in zip(cells.names, statistics, strict=True):
        if _is_dropped(kind, feature, count / n_windows, settings, dropped):
            continue
        if not np.isfinite(deviation):
            raise SurvhouseError(f"{feature} has values too large to scale. Correct them or leave it out.")
        is_scaled = settings.scaling_method == "standard"
        is_standardised = is_scaled and deviation > _ROUNDING * abs(mean)
        shift, scale = mean if is_scaled else 0.0, deviation if is_standardised else 1.0
        fill = 0.0 if method == "zero" else (fill - shift) / scale
        unit = rows.units[kind, feature]
        yield Column(feature, kind, feature, None, unit, shift, scale, fill, is_standardised)


@np.errstate(over="ignore", invalid="ignore")  # the caller refuses an overflow by name
def _moments(cells: Cells, train: list[Piece]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each name's count, mean and population SD, merging pieces by Chan's formula."""
    n_names = len(cells.names)
    count, mean, squares = np.zeros((3, n_names))
    for piece in train:
        name, value = cells.in_order(piece)
        n = np.bincount(name, minlength=n_names)
        piece_mean = np.bincount(name, value, n_names) / np.maximum(n, 1)
        step, weight = piece_mean - mean, n / np.maximum(count + n, 1)
        squares += np.bincount(name, (value - piece_mean[name]) ** 2, n_names) + step**2 * count * weight
        mean += step * weight
        count += n
    return count, mean, np.sqrt(squares / count)


def _medians(cells: Cells, train: list[Piece], counts: np.ndarray) -> np.ndarray:
    """Exact medians, of as many names at a time as fit in memory."""
    medians = np.zeros(len(counts))
    rounds = np.cumsum(counts) // MEDIAN_VALUES_AT_ONCE
    for round_ in np.unique(rounds):
        is_chosen = rounds == round_
        records = np.concatenate([part[is_chosen[part["name"]]] for part in map(cells.records, train)])
        values = records["value"][sorting(records["name"], len(counts))]
        groups = np.split(values, np.cumsum(counts[is_chosen], dtype=int)[:-1])
        medians[is_chosen] = [np.median(group) if len(group) else 0 for group in groups]
    return medians


def _one_hot_columns(rows: Rows, settings: ExportSettings, dropped: Dropped) -> Iterator[Column]:
    if not rows.settings["static"]:
        return
    n_rows: Counter[str] = Counter()
    common = defaultdict(list)
    for feature, category, count, share in rows.con.sql("""
        with train as (from export_rows where split = 'train')
        select
            feature, category, count(*),
            count(distinct patient_id) / (select count(distinct patient_id) from train)
        from statics inner join train using (stay_id, landmark_hours)
        where category notnull
        group by feature, category
        order by feature, category
    """).fetchall():
        n_rows[feature] += count
        if share >= settings.rare_category_threshold and category != OTHER:
            common[feature].append(category)
    for feature in (feature for kind, feature in rows.units if kind == "category"):
        share = n_rows[feature] / rows.count("train")
        if _is_dropped("category", feature, share, settings, dropped):
            continue
        if not common[feature]:
            reason = "every category is rarer than rare_category_threshold"
            dropped.append(
                {"feature": feature, "kind": "category", "reason": reason, "observed_share": share}
            )
            continue
        for category in (*common[feature], OTHER):
            yield Column(f"{feature}={category}", "category", feature, category)


def _commonest_codes(rows: Rows, top_n: int) -> list[str]:
    counts, _, _ = _moments(rows.codes, rows.pieces_of("train"))
    ranked = sorted((-count, code) for count, code in zip(counts, rows.codes.names, strict=True) if count)
    return [code for _, code in ranked[:top_n]]


def _named_apart(columns: list[Column]) -> list[Column]:
    """Number any repeated name, as when a triage value shares its name with a dynamic feature."""
    named: dict[str, Column] = {}
    for column in columns:
        name, number = column.name, 1
        while name in named:
            number += 1
            name = f"{column.name} ({number})"
        named[name] = replace(column, name=name)
    return list(named.values())
