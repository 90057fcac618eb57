"""Where values collect: one for each cell of the output and each resample, or a reason for none."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from survhouse.metrics import UndefinedMetric


class Cell(NamedTuple):
    """What a value is. Each field but `table` is a column of that table."""

    table: str
    model: str | None = None
    cause: int | None = None
    metric: str | None = None
    time: float | None = None
    detail: tuple[tuple[str, Any], ...] = ()  # the table's other columns

    def each(self, *names: str) -> list["Cell"]:
        return [self._replace(metric=name) for name in names]

    def plus(self, **detail: Any) -> "Cell":
        return self._replace(detail=(*self.detail, *detail.items()))


class Sheet:
    def __init__(self) -> None:
        self.values: dict[Cell, np.ndarray] = {}  # (B,) each
        self.reasons: dict[Cell, str] = {}

    def put(self, cells: Sequence[Cell], function: Callable[..., Any], *args: Any) -> None:
        """Store `function(*args)`, which gives a result for each cell."""
        try:
            with np.errstate(divide="ignore", invalid="ignore"):
                results = np.reshape(function(*args), (len(cells), -1))
        except UndefinedMetric as error:
            results = np.full((len(cells), 1), np.nan)
            self.reasons |= dict.fromkeys(cells, str(error))
        self.values |= zip(cells, results, strict=True)

    def get(self, cell: Cell) -> np.ndarray:
        """A stored value. What is worked out from an undefined one is undefined for the same reason."""
        if cell in self.reasons:
            raise UndefinedMetric(self.reasons[cell])
        return self.values[cell]
