"""Group more values than fit in memory, through a scratch file.

DuckDB's `order by` would do, but it takes more time and memory: see docs/speed/pipeline.md.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np

VALUES_PER_BATCH = 1_000_000
PLACED_VALUE = np.dtype([("position", np.int32), ("value", np.float64)])


def grouped(rows: duckdb.DuckDBPyRelation, n_groups: int, folder: Path) -> Iterator[np.ndarray]:
    """From rows of a group's number, a position and a value, each group's `PLACED_VALUE`s in no set order."""
    with tempfile.TemporaryFile(dir=folder) as scratch:
        bounds, n_written = [], 0  # for each batch, where each group starts in the file
        for batch in rows.to_arrow_reader(VALUES_PER_BATCH):
            group, *fields = map(np.from_dlpack, batch.columns)
            # numpy sorts keys of up to 16 bits by radix
            order = np.argsort(group.astype(np.min_scalar_type(n_groups)), kind="stable")
            scratch.write(np.rec.fromarrays(fields, PLACED_VALUE).take(order).data)
            bounds.append(n_written + np.searchsorted(group[order], np.arange(n_groups + 1)))
            n_written += len(batch)
        for number in range(n_groups):
            parts = []
            for start, stop in (starts[number : number + 2] * PLACED_VALUE.itemsize for starts in bounds):
                scratch.seek(start)
                parts.append(scratch.read(stop - start))
            yield np.frombuffer(b"".join(parts), PLACED_VALUE)
