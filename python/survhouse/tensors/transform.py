"""Turn a warehouse's rows into arrays, a piece at a time: mask, then scale, then impute."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from survhouse.radiology.reports import ReportVectors
from survhouse.tensors.reader import WarehouseReader, inconsistent

WINDOWS_PER_PIECE = 8_192
OTHER = "other"

_PLACES = pa.schema(
    {"kind": pa.string(), "feature": pa.string(), "category": pa.string(), "place": pa.int32()}
)


@dataclass(frozen=True)
class Column:
    """One column of `x`, which holds (value - mean) / scale, or `fill` where the value is missing."""

    name: str
    kind: str  # dynamic, static or category
    feature: str  # its name in the warehouse
    category: str | None = None
    unit: str | None = None
    mean: float = 0.0
    scale: float = 1.0
    fill: float = 0.0
    is_standardised: bool = False  # false for one-hot columns, constants and `scaling_method: none`


class Transform:
    """Fitted columns, bound to a warehouse.

    SQL gives each value a place in a flat row: the dynamic columns of each window, then the other columns,
    then the codes. A piece is as many such rows as are cheap to hold, with NaN where there is no value.
    """

    def __init__(
        self,
        reader: WarehouseReader,
        columns: list[Column],
        codes: list[str] | None,
        embedding_width: int | None,
        reports: ReportVectors | None,
        carries_forward: bool,
    ) -> None:
        self._reader, self._reports, self._carries_forward = reader, reports, carries_forward
        shape = (reader.n_windows, len(columns))
        self.shapes: dict[str, tuple[int, ...]] = {"x": shape, "mask": shape}  # of one row
        if codes is not None:
            self.shapes["icd"] = (len(codes),)
        if embedding_width is not None:
            self.shapes |= {"rad": (embedding_width,), "rad_mask": ()}

        dynamic = [column for column in columns if column.kind == "dynamic"]
        self._n_dynamic = len(dynamic)
        flat = dynamic * reader.n_windows + columns[len(dynamic) :]
        self._mean, self._scale, self._fill = (
            np.array([getattr(column, name) for column in flat]) for name in ("mean", "scale", "fill")
        )
        self._one_hot: dict[str, list[int]] = {}
        places: dict[tuple[str, str, str | None], int] = {}
        for place, column in enumerate(flat):
            places.setdefault((column.kind, column.feature, column.category), place)
            if column.kind == "category":
                self._one_hot.setdefault(column.feature, []).append(place)
        places |= {("code", code, None): place for place, code in enumerate(codes or [], len(flat))}
        # Release 0.1.0 kept the dots in a user's codes, and its tensors must still find them.
        places = {
            ("code", code.replace(".", ""), None): places["code", code, None] for code in codes or []
        } | places
        self._width = len(flat) + len(codes or [])
        records = [dict(zip(_PLACES.names, (*key, place), strict=True)) for key, place in places.items()]
        reader.con.register("places", pa.Table.from_pylist(records, _PLACES))

    def pieces(self, split: str) -> Iterator[dict[str, np.ndarray]]:
        """The float32 arrays of consecutive rows."""
        rows, size = self._reader.rows[split], max(1, WINDOWS_PER_PIECE // self._reader.n_windows)
        pieces = [rows[start : start + size] for start in range(0, len(rows), size)]
        groups = self._reader.grouped(self._values_by_piece(split, size), len(pieces))
        for piece, placed in zip(pieces, groups, strict=True):
            flat = np.full((len(piece), self._width), np.nan)
            flat.ravel()[placed["position"]] = placed["value"]
            observed = ~np.isnan(flat)
            if np.count_nonzero(observed) != len(placed):
                raise inconsistent("a row has two values for one feature and window")
            arrays = self._arrays(flat, observed)
            if self._reports:
                arrays["rad"], arrays["rad_mask"] = self._reports.of_rows(piece)
            yield arrays

    def _values_by_piece(self, split: str, size: int) -> str:
        settings, line = self._reader.settings, f"(row_index - {self._reader.rows[split].start})"
        return f"""
            with rows as not materialized (
                select stay_id, landmark_hours, ({line} // {size})::integer as piece,
                    ({line} % {size} * {self._width})::integer as start
                from export_rows where split = '{split}'
            )
            select piece, (start + place + window_index * {self._n_dynamic})::integer, value::double
            from numbers
            inner join rows using (stay_id, landmark_hours) inner join places using (kind, feature)
            union all
            select piece, start + coalesce(own.place, other.place), 1
            from statics as s
            inner join rows using (stay_id, landmark_hours)
            inner join places as other on other.feature = s.feature and other.category = '{OTHER}'
            left join places as own on own.feature = s.feature and own.category = s.category
            where s.category notnull and {settings["static"]}
            union all
            select piece, start + place, 1
            from diagnoses
            inner join rows using (stay_id, landmark_hours) inner join places on feature = code
            where kind = 'code' and {settings["icd"]}
        """

    @np.errstate(over="ignore")  # the export's checks refuse what float32 cannot hold
    def _arrays(self, flat: np.ndarray, observed: np.ndarray) -> dict[str, np.ndarray]:
        end = len(self._mean)
        scaled = np.where(observed[:, :end], (flat[:, :end] - self._mean) / self._scale, self._fill)
        for places in self._one_hot.values():  # a category is observed in all of its feature's columns
            observed[:, places] = observed[:, places].any(axis=1, keepdims=True)
        x, mask = self._by_window(scaled), self._by_window(observed[:, :end])
        if self._carries_forward:
            for window in range(1, x.shape[1]):
                x[:, window] = np.where(mask[:, window], x[:, window], x[:, window - 1])
        arrays = {"x": x, "mask": mask, "icd": observed[:, end:].astype(np.float32)}
        return {
            name: arrays[name] if name in arrays else np.zeros((len(x), *shape), np.float32)
            for name, shape in self.shapes.items()
        }

    def _by_window(self, flat: np.ndarray) -> np.ndarray:
        n_rows, n_windows, n_dynamic = len(flat), self._reader.n_windows, self._n_dynamic
        array = np.empty((n_rows, *self.shapes["x"]), np.float32)
        array[..., :n_dynamic] = flat[:, : n_windows * n_dynamic].reshape(n_rows, n_windows, n_dynamic)
        array[..., n_dynamic:] = flat[:, None, n_windows * n_dynamic :]  # statics repeat in each window
        return array
