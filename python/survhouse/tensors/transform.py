"""Turn one piece of rows into arrays: mask, then scale, then impute."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from survhouse.settings.export import ExportSettings
from survhouse.tensors.cells import Cells, Piece
from survhouse.tensors.preprocessing import OTHER, Column, Preprocessing
from survhouse.tensors.rows import Rows

if TYPE_CHECKING:
    from survhouse.radiology.reports import ReportVectors


class Transform:
    """Fitted preprocessing, bound to a warehouse's rows. Calling it gives a piece's float32 arrays."""

    def __init__(self, fitted: Preprocessing, rows: Rows, reports: "ReportVectors | None") -> None:
        self._fitted, self._rows, self._reports = fitted, rows, reports
        carries_forward = fitted.settings.dynamic_method == "forward_fill"
        self._blocks: list[_Numbers | _OneHot] = [
            _Numbers(rows.dynamic, fitted.columns_of("dynamic"), carries_forward),
            _Numbers(rows.static, fitted.columns_of("static"), carries_forward=False),
            _OneHot(rows.categories, fitted.columns_of("category")),
        ]
        shape = (rows.n_windows, len(fitted.columns))
        self.shapes: dict[str, tuple[int, ...]] = {"x": shape, "mask": shape}  # of one row
        if fitted.icd_codes is not None:
            self._codes = rows.codes.lookup({code: index for index, code in enumerate(fitted.icd_codes)})
            self.shapes["icd"] = (len(fitted.icd_codes),)
        if fitted.embedding is not None:
            self.shapes |= {"rad": (fitted.embedding["width"],), "rad_mask": ()}

    @np.errstate(over="ignore")  # the export's checks refuse what float32 cannot hold
    def __call__(self, piece: Piece) -> dict[str, np.ndarray]:
        arrays = {name: np.zeros((piece.n_rows, *shape), np.float32) for name, shape in self.shapes.items()}
        start = 0
        for block in self._blocks:
            span = slice(start, start + block.width)
            arrays["x"][..., span], arrays["mask"][..., span] = block(piece)  # statics repeat in each window
            start = span.stop
        if "icd" in arrays:
            arrays["icd"][:] = self._rows.codes.place(piece, self._codes, *self.shapes["icd"]).observed[:, 0]
        if self._reports:
            arrays["rad"], arrays["rad_mask"] = self._reports.of_piece(piece.number, piece.n_rows)
        return arrays


class _Numbers:
    def __init__(self, cells: Cells, columns: list[Column], carries_forward: bool) -> None:
        self._cells, self.width, self._carries_forward = cells, len(columns), carries_forward
        self._lookup = cells.lookup({column.feature: index for index, column in enumerate(columns)})
        self._mean = np.array([column.mean for column in columns])
        self._scale = np.array([column.scale for column in columns])
        self._fill = np.array([column.fill for column in columns], np.float32)

    def __call__(self, piece: Piece) -> tuple[np.ndarray, np.ndarray]:
        observed, position, column, value = self._cells.place(piece, self._lookup, self.width)
        x = np.full(observed.shape, self._fill, np.float32)
        x.ravel()[position] = ((value - self._mean[column]) / self._scale[column]).astype(np.float32)
        if self._carries_forward:
            for window in range(1, self._cells.n_windows):
                x[:, window] = np.where(observed[:, window], x[:, window], x[:, window - 1])
        return x, observed


class _OneHot:
    def __init__(self, cells: Cells, columns: list[Column]) -> None:
        self._cells, self.width = cells, len(columns)
        known = {(column.feature, column.category): index for index, column in enumerate(columns)}
        self._lookup = cells.lookup(
            {name: known.get(name, known.get((name[0], OTHER), -1)) for name in cells.names}
        )
        self._ends = np.array([known[column.feature, OTHER] for column in columns], np.intp)

    def __call__(self, piece: Piece) -> tuple[np.ndarray, np.ndarray]:
        hot = self._cells.place(piece, self._lookup, self.width).observed
        # `other` ends each feature's columns. A feature is observed in all of them if any is hot.
        row, _, column = np.nonzero(hot)
        observed = np.zeros_like(hot)
        observed[row, 0, self._ends[column]] = True
        return hot, observed[..., self._ends]


@contextmanager
def embedded_reports(
    rows: Rows, settings: ExportSettings, home: str | Path | None, wanted: bool
) -> Iterator["ReportVectors | None"]:
    """The rows' report vectors, or None unless they are wanted and the warehouse has radiology on."""
    if not (wanted and rows.settings["radiology"]):
        yield None
        return
    from survhouse.radiology.reports import embed_reports

    with embed_reports(rows.con, settings, home) as reports:
        yield reports
