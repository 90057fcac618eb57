"""What must hold of the arrays before an export may be committed."""

import numpy as np

from survhouse.errors import SurvhouseError
from survhouse.tensors.transform import Column

_TOLERANCE = 1e-3


class Tally:
    """Checks one split's pieces as they are written, and keeps the totals that describe it."""

    def __init__(self, split: str, columns: list[Column], shapes: dict[str, tuple[int, ...]]) -> None:
        self._split, self._columns, self._shapes = split, columns, shapes
        self.observed, self._sum, self._squares = np.zeros((3, len(columns)))
        self.rows_with = dict.fromkeys(shapes.keys() & {"icd", "rad_mask"}, 0)

    def add(self, arrays: dict[str, np.ndarray]) -> None:
        n_rows = len(arrays["mask"])
        for name, shape in self._shapes.items():
            values = arrays[name]
            if values.shape != (n_rows, *shape) or values.dtype != np.float32:
                raise self._failed(f"{name} is {values.dtype} {values.shape}, not float32 {(n_rows, *shape)}")
            if name in ("mask", "icd", "rad_mask"):
                if not ((values == 0) | (values == 1)).all():
                    raise self._failed(f"{name} holds a value other than 0 and 1")
            elif not np.isfinite(values).all():
                what = self._columns[np.argwhere(~np.isfinite(values))[0, -1]].name if name == "x" else name
                raise self._failed(f"{what} has a value too large for float32. Correct it or leave it out")
        for name in self.rows_with:
            self.rows_with[name] += int(arrays[name].reshape(n_rows, -1).any(axis=1).sum())
        self.observed += np.einsum("nwf->f", arrays["mask"])
        if self._split == "train":
            seen = arrays["x"] * arrays["mask"]
            self._sum += np.einsum("nwf->f", seen)
            self._squares += np.einsum("nwf,nwf->f", seen, seen)

    def check_scaling(self) -> None:
        """Observed training values of each standardised column have mean 0 and SD 1."""
        for column, n, total, squares in zip(
            self._columns, self.observed, self._sum, self._squares, strict=True
        ):
            if column.is_standardised:
                mean = total / n
                deviation = max(squares / n - mean**2, 0) ** 0.5
                if not (abs(mean) < _TOLERANCE and abs(deviation - 1) < _TOLERANCE):
                    raise self._failed(f"scaled {column.name} has mean {mean:.3g} and SD {deviation:.3g}")

    def _failed(self, fault: str) -> SurvhouseError:
        return SurvhouseError(f"The export failed a check and wrote nothing: in {self._split}, {fault}.")
