"""Where values collect: one for each number in the output and each resample, or a reason for none."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from survhouse.metrics import UndefinedMetric


class Key(NamedTuple):
    """What a value is. Each field but `table` is a column of that table."""

    table: str
    model: str | None = None
    cause: int | None = None
    metric: str | None = None
    time: float | None = None
    detail: tuple[tuple[str, Any], ...] = ()  # the table's other columns

    def each(self, *names: str) -> list["Key"]:
        return [self._replace(metric=name) for name in names]

    def plus(self, **detail: Any) -> "Key":
        return self._replace(detail=(*self.detail, *detail.items()))


class Values:
    def __init__(self) -> None:
        self.by_key: dict[Key, np.ndarray] = {}  # (B,) each
        self.reasons: dict[Key, str] = {}

    def put(self, keys: Sequence[Key], function: Callable[..., Any], *args: Any) -> None:
        """Store `function(*args)`, which gives a result for each key."""
        try:
            with np.errstate(divide="ignore", invalid="ignore"):
                results = np.reshape(function(*args), (len(keys), -1))
        except UndefinedMetric as error:
            results = np.full((len(keys), 1), np.nan)
            self.reasons |= dict.fromkeys(keys, str(error))
        self.by_key |= zip(keys, results, strict=True)

    def get(self, key: Key) -> np.ndarray:
        """A stored value. What is worked out from an undefined one is undefined for the same reason."""
        if key in self.reasons:
            raise UndefinedMetric(self.reasons[key])
        return self.by_key[key]
