"""All that is learned from training rows, as one object that can be saved and applied elsewhere."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from survhouse.errors import SurvhouseError
from survhouse.tensors.load import Split, read_versioned
from survhouse.tensors.settings import ExportSettings

FORMAT_VERSION = 1
FILE_NAME = "preprocessing.json"
OTHER = "other"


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


@dataclass(frozen=True)
class Applied:
    """Another warehouse's rows, in the columns of the export that was fitted."""

    rows: Split
    absent: list[str]  # features, or 'diagnoses' or 'radiology', that no row has; they are masked
    settings: dict[str, Any]  # the other warehouse's


@dataclass(frozen=True)
class Preprocessing:
    settings: ExportSettings
    task: dict[str, Any]  # the outcome and windows, which another warehouse must share
    columns: list[Column]  # dynamic, then static, then one-hot
    icd_codes: list[str] | None  # None when diagnoses are off
    embedding: dict[str, Any] | None  # the encoder's fingerprint and width; None when radiology is off
    cuts: list[float]

    def columns_of(self, kind: str) -> list[Column]:
        return [column for column in self.columns if column.kind == kind]

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=1) + "\n"

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.to_json(), encoding="utf-8")

    @classmethod
    def load(cls, path: str | Path) -> "Preprocessing":
        """Read a saved object, from its file or from the folder that holds it."""
        path = Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)
        saved = read_versioned(path, FORMAT_VERSION)
        try:
            return cls(
                ExportSettings.parse({"radiology_case": "tokenizer"} | saved["settings"]),  # as in 0.1.0
                saved["task"],
                [Column(**column) for column in saved["columns"]],
                saved["icd_codes"],
                saved["embedding"],
                saved["cuts"],
            )
        except (KeyError, TypeError) as error:
            raise SurvhouseError(f"{path} is not survhouse's preprocessing. Export again.") from error

    def apply(self, dataset: str, split: str | None = None, *, home: str | Path | None = None) -> Applied:
        """Transform one split of a warehouse in memory, or all of them in the order train, val, test.

        Features match by name. A different outcome, horizon, window or unit is refused.
        """
        from survhouse.tensors.external import apply  # needs DuckDB, which reading this object does not

        return apply(self, dataset, split, home)
