"""Read a long table once, and hand it back one piece of rows at a time."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import IO

import duckdb
import numpy as np
from tqdm import tqdm

from survhouse.errors import SurvhouseError

BATCH_CELLS = 1_000_000
_RECORD = np.dtype([("slot", np.int32), ("name", np.int32), ("value", np.float64)])
BYTES_PER_CELL = _RECORD.itemsize


@dataclass(frozen=True)
class Piece:
    """Consecutive rows of one split, few enough to hold as dense arrays."""

    number: int
    split: str
    n_rows: int


@dataclass(frozen=True)
class LongTable:
    """Where one kind of cell lives in the warehouse. Each field but `keys` is SQL."""

    table: str
    keys: tuple[str, ...]  # the columns that name a cell's column
    names: str  # a query for those names
    value: str = "1"
    window: str = "0"


class Cells:
    """The observed cells of a long table, grouped by piece in a scratch file.

    DuckDB returns them in any order. Placing them in dense arrays fixes the order without a sort, which
    makes every later sum repeatable.
    """

    def __init__(
        self,
        con: duckdb.DuckDBPyConnection,
        source: LongTable,
        n_windows: int,
        n_pieces: int,
        scratch: IO[bytes],
    ) -> None:
        self.table, self.n_windows, self._scratch = source.table, n_windows, scratch
        keys = ", ".join(source.keys)
        con.execute(f"""
            create or replace temp table export_names as
            select {keys}, (row_number() over (order by {keys}) - 1)::integer as number from ({source.names})
        """)
        names = con.sql(f"select {keys} from export_names order by number").fetchall()
        self.names: list = [name if len(name) > 1 else name[0] for name in names]
        self._bounds: list[np.ndarray] = []  # for each batch, where each piece starts in the file
        if not names:
            return
        cells = con.sql(f"""
            select
                r.piece,
                case when {source.window} between 0 and {n_windows - 1}
                    then r.place * {n_windows} + {source.window} else -1 end::integer as slot,
                n.number,
                coalesce({source.value}::double, 'nan') as value
            from {source.table}
            inner join export_rows as r using (stay_id, landmark_hours)
            inner join export_names as n using ({keys})
        """)
        with tqdm(
            desc=f"Reading {self.table}", unit=" values", unit_scale=True, delay=2, disable=None
        ) as bar:
            for batch in cells.to_arrow_reader(BATCH_CELLS):
                self._store(n_pieces, *map(np.from_dlpack, batch.columns))
                bar.update(len(batch))

    def _store(
        self, n_pieces: int, piece: np.ndarray, slot: np.ndarray, name: np.ndarray, value: np.ndarray
    ) -> None:
        if (slot < 0).any():
            raise broken(f"{self.table} has a window outside 0 to {self.n_windows - 1}")
        if not np.isfinite(value).all():
            culprit = self.names[name[~np.isfinite(value)].min()]
            raise broken(f"{self.table} has a value of {culprit} that is not a finite number")
        order = np.argsort(piece.astype(np.min_scalar_type(n_pieces)), kind="stable")  # a radix sort
        records = np.empty(len(order), _RECORD)
        records["slot"], records["name"], records["value"] = slot[order], name[order], value[order]
        start = self._scratch.seek(0, 2)
        self._scratch.write(records.data)
        self._bounds.append(start + BYTES_PER_CELL * np.searchsorted(piece[order], np.arange(n_pieces + 1)))

    def records(self, piece: Piece) -> np.ndarray:
        spans = [bounds[piece.number : piece.number + 2] for bounds in self._bounds]
        parts = []
        for start, stop in spans:
            self._scratch.seek(start)
            parts.append(self._scratch.read(stop - start))
        return np.frombuffer(b"".join(parts), _RECORD)

    def counts(self, pieces: Iterable[Piece]) -> dict:
        """How many cells each name has in these pieces."""
        counts = np.zeros(len(self.names), np.int64)
        for piece in pieces:
            counts += np.bincount(self.records(piece)["name"], minlength=len(counts))
        return dict(zip(self.names, counts.tolist(), strict=True))

    def lookup(self, columns: Mapping[Hashable, int]) -> np.ndarray:
        """For `dense`: the column of each name, or -1 to leave it out."""
        return np.array([columns.get(name, -1) for name in self.names], np.intp)

    def dense(self, piece: Piece, lookup: np.ndarray, width: int) -> np.ndarray:
        """A (rows, windows, width) array, NaN where nothing was observed."""
        records = self.records(piece)
        column = lookup[records["name"]]
        wanted = column >= 0
        size = piece.n_rows * self.n_windows * width
        cells = np.full(size + 1, np.nan)  # unwanted cells land in the extra one
        cells[np.where(wanted, records["slot"] * np.intp(width) + column, size)] = records["value"]
        if size - np.count_nonzero(np.isnan(cells[:size])) != np.count_nonzero(wanted):
            raise broken(f"{self.table} has two values for one cell")
        return cells[:size].reshape(piece.n_rows, self.n_windows, width)


def broken(fault: str) -> SurvhouseError:
    """The error for a warehouse that breaks its own contract."""
    return SurvhouseError(f"The warehouse is inconsistent: {fault}. Nothing was written. Build it again.")
