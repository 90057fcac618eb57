"""Read a warehouse's cohort in export order: labels and ids whole, values a group at a time."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from survhouse.errors import SurvhouseError
from survhouse.outputs import require_room
from survhouse.tensors.grouping import PLACED_VALUE, grouped
from survhouse.tensors.load import SPLITS, origins_of
from survhouse.warehouse.connection import connect, read_settings
from survhouse.warehouse.lineage import require_current

_GROUPS = {
    **{name: name for name in ("sex", "race", "hospital", "year_group", "unit")},
    "age_band": """case when age < 18 then '0-17' when age < 45 then '18-44' when age < 65 then '45-64'
                        when age < 80 then '65-79' when age >= 80 then '80+' end""",
}
_SWITCHES = {"dynamic": "timeseries", "static": "static", "category": "static"}


class WarehouseReader:
    """Numbers the rows by split, stay and landmark, in the temporary table `export_rows`.

    The view `numbers` holds the values of dynamic and static features in one shape.
    """

    def __init__(self, con: duckdb.DuckDBPyConnection, home: str | Path | None, scratch: Path) -> None:
        self.con, self.home, self._scratch = con, home, scratch
        self.settings = read_settings(con)
        self.n_windows: int = self.settings["num_windows"]
        self.horizon = float(self.settings["max_horizon_hours"])
        self.causes: dict[int, str] = dict(con.sql("select event, cause from causes order by 1").fetchall())
        features = con.sql("select kind, feature, unit from features order by all").fetchall()
        self.units = {(kind, feature): unit for kind, feature, unit in features}
        con.execute(f"""
            set enable_progress_bar = false;  -- it would write to stdout
            create temp table export_rows as
                select *, row_number() over (
                    order by list_position({list(SPLITS)}, split), stay_id, landmark_hours
                ) - 1 as row_index
                from cohort left join labels using (stay_id, landmark_hours);
            create temp view training_rows as from export_rows where split = 'train';
            create temp view numbers as
                select stay_id, landmark_hours, 'dynamic' as kind, feature, window_index, value
                from windows where {self.settings["timeseries"]}
                union all
                select stay_id, landmark_hours, 'static', feature, 0, value
                from statics semi join (from features where kind = 'static') using (feature)
                where {self.settings["static"]} and (value notnull or category isnull);
        """)
        spans = con.sql("select split, min(row_index), max(row_index) + 1 from export_rows group by split")
        found = {split: range(start, stop) for split, start, stop in spans.fetchall()}
        self.rows = {split: found.get(split, range(0)) for split in SPLITS}
        [(n_values,)] = con.sql(
            "select count(*) + (select count(*) from statics) + (select count(*) from diagnoses) from windows"
        ).fetchall()
        self.scratch_bytes: int = n_values * PLACED_VALUE.itemsize

    def features_of(self, kind: str) -> list[str]:
        """By name; none if the kind is switched off."""
        return [
            feature for its_kind, feature in self.units if its_kind == kind and self.settings[_SWITCHES[kind]]
        ]

    def labels(self, split: str | None) -> dict[str, Any]:
        """The fields of `Split` that need no fitting, for one split or for all."""
        groups = ", ".join(f"coalesce(({sql})::varchar, '') as {name}" for name, sql in _GROUPS.items())
        columns = self.con.sql(f"""
            select
                duration_hours::double as durations, event::bigint as events,
                landmark_hours::bigint as landmarks,
                stay_id::varchar as stay_ids, patient_id::varchar as patient_ids, {groups}
            from export_rows
            where {f"split = '{split}'" if split else "true"}
            order by row_index
        """).fetchnumpy()
        arrays = {
            name: np.asarray(values, dtype=str if values.dtype == object else None)
            for name, values in columns.items()
        }
        labels: dict[str, Any] = {name: values for name, values in arrays.items() if name not in _GROUPS}
        labels["groups"] = {name: arrays[name] for name in _GROUPS}
        labels["origins"] = origins_of(arrays["landmarks"], self.settings)
        return labels

    def grouped(self, query: str, n_groups: int) -> Iterator[np.ndarray]:
        require_room(self._scratch, self.scratch_bytes)
        return grouped(self.con.sql(query), n_groups, self._scratch)


@contextmanager
def read_warehouse(
    dataset: str, home: str | Path | None, study: str | None, scratch: Path | None = None
) -> Iterator[WarehouseReader]:
    """Open a warehouse, unless something is wrong with it. `scratch` is a folder for temporary files."""
    try:
        with connect(dataset, home, study) as con:
            require_current(con)
            if faults := con.sql("select fault from faults order by fault").fetchall():
                listed = "".join(f"\n- {fault}" for (fault,) in faults)
                raise SurvhouseError(
                    f"The {dataset} warehouse cannot be used, so nothing was written:{listed}"
                )
            reader = WarehouseReader(con, home, scratch or Path(tempfile.gettempdir()))
            _require_sound_values(reader)
            yield reader
    except duckdb.Error as error:  # its own message may quote a patient's row
        raise SurvhouseError(
            f"DuckDB could not read the warehouse ({type(error).__name__}). "
            "Check that there is free memory and disk space, then build it again."
        ) from None


def _require_sound_values(reader: WarehouseReader) -> None:
    """A bad window would put a value in another's place, and a NaN would pass for a missing value."""
    last = reader.n_windows - 1
    [(outside, not_finite)] = reader.con.sql(f"""
        select
            bool_or((window_index between 0 and {last}) is not true),
            min(feature) filter (isfinite(value) is not true)
        from numbers where (window_index between 0 and {last} and isfinite(value)) is not true
    """).fetchall()
    if outside:
        raise inconsistent(f"it has a window outside 0 to {last}")
    if not_finite is not None:
        raise inconsistent(f"it has a value of {not_finite} that is not a finite number")


def inconsistent(fault: str) -> SurvhouseError:
    return SurvhouseError(f"The warehouse is inconsistent: {fault}. Nothing was written. Build it again.")
