"""Learn the preprocessing. Only training rows are read here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from survhouse.errors import SurvhouseError
from survhouse.settings.export import ExportSettings
from survhouse.tensors.preprocessing import Preprocessing, task_of
from survhouse.tensors.reader import WarehouseReader
from survhouse.tensors.screening import Verdicts, screen
from survhouse.tensors.transform import OTHER, Column

WINDOWS_PER_FIT = 1_000_000
_ROUNDING = 1e-11  # a relative spread this small comes from averaging equal numbers

Dropped = list[dict[str, Any]]


def fit(reader: WarehouseReader, settings: ExportSettings) -> tuple[Preprocessing, Dropped]:
    """The preprocessing, less its `embedding`, and the features that it leaves out, with reasons."""
    cuts = _cuts(_training_event_times(reader), reader.horizon, settings)
    verdicts = screen(reader)
    dropped: Dropped = []
    columns = [
        *_numeric_columns(reader, "dynamic", settings, verdicts, dropped),
        *_numeric_columns(reader, "static", settings, verdicts, dropped),
        *_one_hot_columns(reader, settings, verdicts, dropped),
    ]
    codes = _commonest_codes(reader, settings.top_n_codes) if reader.settings["icd"] else None
    return Preprocessing(settings, task_of(reader), _named_apart(columns), codes, None, cuts), dropped


def _training_event_times(reader: WarehouseReader) -> np.ndarray:
    if not reader.rows["train"]:
        raise SurvhouseError("No patient fell in the training split. Raise `train`, or widen the cohort.")
    times = reader.con.sql("select duration_hours::double as t from training_rows where event > 0")
    event_times = times.fetchnumpy()["t"]
    if not len(event_times):
        raise SurvhouseError(
            f"The training split has no events within the horizon of {reader.horizon:g} h. "
            "Widen the cohort, raise max_horizon_hours or choose another outcome."
        )
    return np.asarray(event_times)


def _cuts(event_times: np.ndarray, horizon: float, settings: ExportSettings) -> list[float]:
    steps = np.linspace(0, 1, settings.n_time_bins)[1:-1]
    inner = (
        steps * horizon if settings.discretisation_method == "uniform" else np.quantile(event_times, steps)
    )
    return sorted({0.0, *inner.tolist(), horizon})


def _is_dropped(
    kind: str, feature: str, share: float, settings: ExportSettings, verdicts: Verdicts, dropped: Dropped
) -> bool:
    if (kind, feature) in verdicts:
        reason = verdicts[kind, feature]
    elif share > 0 and share >= settings.missingness_threshold:
        return False
    else:
        reason = (
            "observed less often than missingness_threshold" if share else "never observed in training rows"
        )
    if reason:
        dropped.append({"feature": feature, "kind": kind, "reason": reason, "observed_share": share})
    return True


def _numeric_columns(
    reader: WarehouseReader, kind: str, settings: ExportSettings, verdicts: Verdicts, dropped: Dropped
) -> Iterator[Column]:
    features = reader.features_of(kind)
    n_windows = reader.n_windows if kind == "dynamic" else 1
    n_possible = len(reader.rows["train"]) * n_windows
    n_parts = n_possible // WINDOWS_PER_FIT + 1  # of each feature
    query = f"""
        select (number * {n_parts} + row_index * {n_windows} // {WINDOWS_PER_FIT})::integer, 0, value::double
        from numbers
        inner join training_rows using (stay_id, landmark_hours)
        inner join (
            select distinct feature, dense_rank() over (order by feature) - 1 as number
            from features where kind = '{kind}'
        ) using (feature)
        where kind = '{kind}'
    """
    parts = (placed["value"] for placed in reader.grouped(query, len(features) * n_parts))
    method = settings.dynamic_method if kind == "dynamic" else settings.static_method
    for feature in features:
        count, mean, deviation, typical = _statistics(islice(parts, n_parts), method)
        if _is_dropped(kind, feature, count / n_possible, settings, verdicts, dropped):
            continue
        if not np.isfinite(deviation):
            raise SurvhouseError(f"{feature} has values too large to scale. Correct them or leave it out.")
        is_scaled = settings.scaling_method == "standard"
        is_standardised = is_scaled and deviation > _ROUNDING * abs(mean)
        shift, scale = mean if is_scaled else 0.0, deviation if is_standardised else 1.0
        fill = 0.0 if method == "zero" else (typical - shift) / scale
        unit = reader.units[kind, feature]
        yield Column(feature, kind, feature, None, unit, shift, scale, fill, is_standardised)


@np.errstate(over="ignore", invalid="ignore")  # the caller refuses an overflow by name
def _statistics(parts: Iterable[np.ndarray], method: str) -> tuple[int, float, float, float]:
    """One feature's count, mean, population SD and typical value. Only a median needs all parts at once."""
    # One scaler for all features would not do: a column that is all NaN in a batch makes its variance NaN.
    scaler, kept = StandardScaler(), []
    for values in filter(len, parts):
        scaler.partial_fit(np.sort(values)[:, None])  # sorted, so that the warehouse's order moves no sum
        kept += [values] if method == "median" else []
    if not hasattr(scaler, "mean_"):
        return 0, 0, 0, 0
    typical = np.median(np.concatenate(kept)) if kept else scaler.mean_
    deviation = np.sqrt(scaler.var_.clip(0))
    return int(scaler.n_samples_seen_), scaler.mean_.item(), deviation.item(), typical.item()


def _one_hot_columns(
    reader: WarehouseReader, settings: ExportSettings, verdicts: Verdicts, dropped: Dropped
) -> Iterator[Column]:
    n_rows: Counter[str] = Counter()
    common = defaultdict(list)
    for feature, category, count, share in reader.con.sql("""
        select
            feature, category, count(*),
            count(distinct patient_id) / (select count(distinct patient_id) from training_rows)
        from statics inner join training_rows using (stay_id, landmark_hours)
        where category notnull
        group by feature, category
        order by feature, category
    """).fetchall():
        n_rows[feature] += count
        if share >= settings.rare_category_threshold and category != OTHER:
            common[feature].append(category)
    for feature in reader.features_of("category"):
        share = n_rows[feature] / len(reader.rows["train"])
        if _is_dropped("category", feature, share, settings, verdicts, dropped):
            continue
        if not common[feature]:
            reason = "every category is rarer than rare_category_threshold"
            dropped.append(
                {"feature": feature, "kind": "category", "reason": reason, "observed_share": share}
            )
            continue
        for category in (*common[feature], OTHER):
            yield Column(f"{feature}={category}", "category", feature, category)


def _commonest_codes(reader: WarehouseReader, top_n: int) -> list[str]:
    commonest = reader.con.sql(f"""
        select code from diagnoses semi join training_rows using (stay_id, landmark_hours)
        where code notnull
        group by code order by count(*) desc, code limit {top_n}
    """)
    return [code for (code,) in commonest.fetchall()]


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
