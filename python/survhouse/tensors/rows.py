"""A warehouse's cohort in export order: labels and ids whole, features piece by piece."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from io import BufferedRandom
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from survhouse.errors import SurvhouseError
from survhouse.outputs import require_room
from survhouse.tensors.cells import BYTES_PER_CELL, Cells, LongTable, Piece, broken
from survhouse.tensors.load import SPLITS, origins_of
from survhouse.warehouse.connection import read_settings

WINDOWS_PER_PIECE = 8_192

_GROUPS = {
    **{name: name for name in ("sex", "race", "hospital", "year_group", "unit")},
    "age_band": """case when age < 18 then '0-17' when age < 45 then '18-44' when age < 65 then '45-64'
                        when age < 80 then '65-79' when age >= 80 then '80+' end""",
}
_NAMES_OF_KIND = "select distinct feature from features where kind = '{}'"
_DYNAMIC = LongTable("windows", ("feature",), _NAMES_OF_KIND.format("dynamic"), "value", "window_index")
_STATIC = LongTable("statics", ("feature",), _NAMES_OF_KIND.format("static"), "value")
_CATEGORIES = LongTable(
    "statics",
    ("feature", "category"),
    "select distinct feature, category from statics where category notnull",
)
_CODES = LongTable("diagnoses", ("code",), "select distinct code from diagnoses")


class Rows:
    """The rows of some splits, each ordered by stay and landmark. `open_rows` makes one."""

    def __init__(
        self, con: duckdb.DuckDBPyConnection, splits: Sequence[str], scratch: BufferedRandom
    ) -> None:
        self.con, self._scratch = con, scratch
        con.execute("set enable_progress_bar = false")  # it would write to stdout; we show our own
        self.settings = read_settings(con)
        self.n_windows: int = self.settings["num_windows"]
        self.horizon = float(self.settings["max_horizon_hours"])
        self.causes: dict[int, str] = dict(con.sql("select event, cause from causes order by 1").fetchall())
        features = con.sql("select kind, feature, unit from features order by all").fetchall()
        self.units = {(kind, feature): unit for kind, feature, unit in features}
        self._number_rows(splits)
        pieces = con.sql("select piece, split, count(*) from export_rows group by all order by 1").fetchall()
        self.pieces = [Piece(*piece) for piece in pieces]

    def pieces_of(self, split: str) -> list[Piece]:
        return [piece for piece in self.pieces if piece.split == split]

    def count(self, split: str) -> int:
        return sum(piece.n_rows for piece in self.pieces_of(split))

    @cached_property
    def dynamic(self) -> Cells:
        return self._cells(_DYNAMIC, "timeseries", self.n_windows)

    @cached_property
    def static(self) -> Cells:
        return self._cells(_STATIC, "static")

    @cached_property
    def categories(self) -> Cells:
        return self._cells(_CATEGORIES, "static")

    @cached_property
    def codes(self) -> Cells:
        return self._cells(_CODES, "icd")

    def labels(self, split: str | None) -> dict[str, Any]:
        """The fields of `Split` that need no fitting, for one split or for all that were opened."""
        groups = ", ".join(f"coalesce(({sql})::varchar, '') as {name}" for name, sql in _GROUPS.items())
        columns = self.con.sql(f"""
            select
                duration_hours::double as durations, event::bigint as events,
                landmark_hours::bigint as landmarks,
                stay_id::varchar as stay_ids, patient_id::varchar as patient_ids, {groups}
            from export_rows
            where {f"split = '{split}'" if split else "true"}
            order by piece, place
        """).fetchnumpy()
        arrays = {
            name: np.asarray(values, dtype=str if values.dtype == object else None)
            for name, values in columns.items()
        }
        labels: dict[str, Any] = {name: values for name, values in arrays.items() if name not in _GROUPS}
        labels["groups"] = {name: arrays[name] for name in _GROUPS}
        labels["origins"] = origins_of(arrays["landmarks"], self.settings)
        return labels

    def _cells(self, source: LongTable, switch: str, n_windows: int = 1) -> Cells:
        if not self.settings[switch]:
            source = LongTable(source.table, source.keys, f"from ({source.names}) limit 0")
        return Cells(self.con, source, n_windows, len(self.pieces), self._scratch)

    def _number_rows(self, splits: Sequence[str]) -> None:
        # A piece's size depends on the settings alone, so no other split can change a training sum.
        size = max(1, WINDOWS_PER_PIECE // self.n_windows)
        self.con.execute(f"""
            create or replace temp table export_rows as
            with ordered as (
                select *, row_number() over (partition by split order by stay_id, landmark_hours) - 1 as line
                from cohort left join labels using (stay_id, landmark_hours)
                where split in {list(splits)}
            )
            select
                *,
                (dense_rank() over (order by list_position({list(SPLITS)}, split), line // {size}) - 1)
                    ::integer as piece,
                (line % {size})::integer as place
            from ordered
        """)

    def check(self) -> None:
        """Refuse an empty cohort, and labels or splits that no build should produce."""
        if not self.con.sql("select 1 from cohort limit 1").fetchall():
            worst = self.con.sql("""
                select reason, sum(excluded) from attrition where excluded > 0
                group by reason order by 2 desc, 1 limit 3
            """).fetchall()
            reasons = ", ".join(f"{reason} ({count:,})" for reason, count in worst)
            cause = f"Most stays were excluded for: {reasons}" if worst else "The raw files hold no stays"
            raise SurvhouseError(
                f"The cohort is empty. {cause}. See the table attrition, then loosen the cohort's settings."
            )
        origin = "landmark_hours" if self.settings["require_at_risk"] else "0"
        faults = {
            "a row's split is not train, val or test": (
                f"cohort where (split in {list(SPLITS)}) is not true"
            ),
            "a patient is in two splits": "cohort group by patient_id having min(split) <> max(split)",
            "a stay appears twice at one landmark": (
                "export_rows group by stay_id, landmark_hours having count(*) > 1"
            ),
            f"an event code is missing or outside 0 to {len(self.causes)}": (
                f"export_rows where (event between 0 and {len(self.causes)}) is not true"
            ),
            f"a duration is missing, before the start of risk or past the horizon of {self.horizon:g} h": (
                f"export_rows where (duration_hours between {origin} and {self.horizon}) is not true"
            ),
        }
        for fault, rows in faults.items():
            if self.con.sql(f"select 1 from {rows} limit 1").fetchall():
                raise broken(fault)


@contextmanager
def open_rows(
    con: duckdb.DuckDBPyConnection, splits: Sequence[str] = SPLITS, folder: Path | None = None
) -> Iterator[Rows]:
    """The checked rows of a warehouse. Their scratch file, in `folder`, has no name and dies with us."""
    try:
        [(n_cells,)] = con.sql(
            "select count(*) + (select count(*) from statics) + (select count(*) from diagnoses) from windows"
        ).fetchall()
        require_room(folder or Path(tempfile.gettempdir()), n_cells * BYTES_PER_CELL)
        with tempfile.TemporaryFile(dir=folder) as scratch:
            rows = Rows(con, splits, scratch)
            rows.check()
            yield rows
    except duckdb.Error as error:  # its own message may quote a patient's row
        raise SurvhouseError(
            f"DuckDB could not read the warehouse ({type(error).__name__}). "
            "Check that there is free memory and disk space, then build it again."
        ) from None
