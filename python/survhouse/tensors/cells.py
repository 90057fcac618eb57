"""Read a long table once, and hand it back one piece of rows at a time."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from io import BufferedRandom
from typing import NamedTuple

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


class Placed(NamedTuple):
    """A piece's cells, placed in a (rows, windows, columns) array."""

    observed: np.ndarray
    position: np.ndarray  # of each cell, in the flattened array
    column: np.ndarray
    value: np.ndarray


class Cells:
    """The observed cells of a long table, grouped by piece in a scratch file."""

    def __init__(
        self,
        con: duckdb.DuckDBPyConnection,
        source: LongTable,
        n_windows: int,
        n_pieces: int,
        scratch: BufferedRandom,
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
        records = np.empty(len(piece), _RECORD)
        records["slot"], records["name"], records["value"] = slot, name, value
        order = sorting(piece, n_pieces)
        start = self._scratch.seek(0, 2)
        self._scratch.write(records.take(order).data)
        self._bounds.append(start + BYTES_PER_CELL * np.searchsorted(piece[order], np.arange(n_pieces + 1)))

    def records(self, piece: Piece) -> np.ndarray:
        """A piece's cells in no set order: `slot` (row x windows + window), `name` (an index), `value`."""
        spans = [bounds[piece.number : piece.number + 2].tolist() for bounds in self._bounds]
        buffer = np.empty(sum(stop - start for start, stop in spans), np.uint8)
        filled = 0
        for start, stop in spans:
            self._scratch.seek(start)
            filled += self._scratch.readinto(buffer[filled : filled + stop - start].data)
        return buffer.view(_RECORD)

    def in_order(self, piece: Piece) -> tuple[np.ndarray, np.ndarray]:
        """Names and values by row and window, so that each name's sum comes out the same every time."""
        records = self.records(piece)
        order = sorting(records["slot"], piece.n_rows * self.n_windows)
        return records["name"][order].astype(np.intp), records["value"][order]

    def lookup(self, columns: Mapping[Hashable, int]) -> np.ndarray:
        """For `place`: the column of each name, or -1 to leave it out."""
        return np.array([columns.get(name, -1) for name in self.names], np.intp)

    def place(self, piece: Piece, lookup: np.ndarray, width: int) -> Placed:
        records = self.records(piece)
        column = lookup[records["name"]]
        wanted = column >= 0
        if not wanted.all():
            records, column = records.compress(wanted), column[wanted]
        index = records["slot"] * np.intp(width) + column
        observed = np.zeros((piece.n_rows, self.n_windows, width), bool)
        observed.ravel()[index] = True
        if np.count_nonzero(observed) != len(index):
            raise broken(f"{self.table} has two values for one cell")
        return Placed(observed, index, column, records["value"])


def sorting(keys: np.ndarray, limit: int) -> np.ndarray:
    """The order that sorts keys below `limit`. For 16-bit keys numpy uses a radix sort."""
    return np.argsort(keys.astype(np.min_scalar_type(limit)), kind="stable")


def broken(fault: str) -> SurvhouseError:
    """The error for a warehouse that breaks its own contract."""
    return SurvhouseError(f"The warehouse is inconsistent: {fault}. Nothing was written. Build it again.")
