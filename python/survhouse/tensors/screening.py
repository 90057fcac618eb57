"""Judge a user's own columns on training rows: what each is, and whether it may be a feature."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from survhouse.ingest.column_profiles import profiles
from survhouse.ingest.conventions import Conventions
from survhouse.ingest.names import plain_name
from survhouse.tensors.giveaways import given_away
from survhouse.tensors.reader import WarehouseReader

STAYS_PER_OUTCOME = 2_000  # that the test of giving away looks at
_GROUPS = ("sex", "race", "hospital", "year_group", "unit")
_TRAINING_STATICS = "statics semi join training_rows using (stay_id, landmark_hours)"

# By kind and feature, why it is no column. None where the feature is a column of its other kind.
Verdicts = dict[tuple[str, str], str | None]


def screen(reader: WarehouseReader) -> Verdicts:
    """A published data set's features are chosen by hand, and what the user lists is their decision."""
    settings = reader.settings
    if "static_columns" not in settings:
        return {}
    verdicts = _kinds(reader)
    kinds = [] if settings.get("measurement_columns") else ["dynamic"]
    if not settings["static_columns"]:
        kinds += ["static", "category"]
        verdicts = {**dict.fromkeys(_row_numbers(reader), "a row number or an id"), **verdicts}
    unjudged = {(kind, feature) for kind in kinds for feature in reader.features_of(kind)} - verdicts.keys()
    return verdicts | dict(_giveaways(reader, unjudged))


def _kinds(reader: WarehouseReader) -> Verdicts:
    """A column with numbers and words is in the warehouse as both, with each cell's text as its category."""
    cells = f"(select feature as name, category as c0 from {_TRAINING_STATICS} where category notnull)"
    declared, numeric = _declared_categories(reader.settings), set(reader.features_of("static"))
    verdicts: Verdicts = {}
    for feature, profile in profiles(reader.con, cells, Conventions(decimal_mark=".")).items():
        if feature in declared:
            continue
        if feature in numeric and profile.holds_numbers:
            has_strays = profile.numbers + profile.bounds < profile.filled
            verdicts["category", feature] = "words among numbers, taken as missing" if has_strays else None
            continue
        verdicts["static", feature] = None
        if profile.holds_ids_or_prose:
            verdicts["category", feature] = "ids or free text"
    return verdicts


def _declared_categories(settings: dict[str, Any]) -> set[str]:
    renamed = {plain_name(theirs): ours for theirs, ours in (settings.get("feature_names") or {}).items()}
    names = map(plain_name, (*_GROUPS, *(settings.get("categorical_columns") or [])))
    return {renamed.get(name, name) for name in names}


def _row_numbers(reader: WarehouseReader) -> list[tuple[str, str]]:
    """Whole numbers that never repeat, though they lie so close that chance would repeat ten."""
    found = reader.con.sql(f"""
        select feature
        from (select distinct stay_id, feature, value from {_TRAINING_STATICS} where value notnull)
        group by feature
        having bool_and(value = floor(value)) and count(distinct value) = count(*)
            and count(*) ** 2 / 2 >= 10 * (max(value) - min(value) + 1)
    """)
    return [("static", feature) for (feature,) in found.fetchall()]


def _giveaways(
    reader: WarehouseReader, features: set[tuple[str, str]]
) -> Iterator[tuple[tuple[str, str], str]]:
    if not features:
        return
    # One row of each stay. Its outcome is also taken as recorded: a leak knows nothing of the horizon.
    reader.con.execute(f"""
        create or replace temp table screened_rows as
        select *, row_number() over (order by md5(stay_id::varchar)) - 1 as line
        from (
            select stay_id, min(landmark_hours) as landmark_hours, arg_min(event, landmark_hours) as event,
                min(code) as code, min(outcome_seconds) / 3600 as hours
            from training_rows inner join int_outcomes using (stay_id, landmark_hours)
            group by stay_id
            qualify row_number() over (partition by min(code) order by md5(stay_id::varchar))
                <= {STAYS_PER_OUTCOME}
        )
    """)
    rows = reader.con.sql("select code, event, hours from screened_rows order by line").fetchnumpy()
    recorded, cut, hours = (np.asarray(column) for column in rows.values())
    labels = [recorded] if (recorded == cut).all() else [recorded, cut]
    cells = reader.con.sql("""
        select kind, feature, list(line), list(value)
        from (
            select kind, feature, line, arg_max(value, window_index) as value
            from numbers inner join screened_rows using (stay_id, landmark_hours)
            where value notnull
            group by all
            union all
            select 'category', feature, line, dense_rank() over (partition by feature order by category)
            from statics inner join screened_rows using (stay_id, landmark_hours)
            where category notnull
        )
        group by all
    """)
    table = cells.to_arrow_table()
    for kind, feature, lines, values in zip(*table.columns, strict=True):
        if (key := (kind.as_py(), feature.as_py())) in features:
            column = np.full(len(hours), np.nan)
            column[lines.values.to_numpy()] = values.values.to_numpy()
            if reason := given_away(column, key[0] == "category", labels, hours):
                yield key, reason
