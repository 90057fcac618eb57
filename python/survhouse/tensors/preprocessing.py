"""All that is learned from training rows, as one object that can be saved and applied elsewhere."""

import json
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from survhouse.errors import SurvhouseError
from survhouse.radiology.reports import ReportVectors, embed_reports
from survhouse.settings.export import ExportSettings
from survhouse.tensors.load import SPLITS, Split, read_versioned
from survhouse.tensors.reader import WarehouseReader, read_warehouse
from survhouse.tensors.transform import OTHER, Column, Transform

FORMAT_VERSION = 1
FILE_NAME = "preprocessing.json"


@dataclass(frozen=True)
class Applied:
    """Another warehouse's rows, in the columns of the export that was fitted."""

    rows: Split
    absent: list[str]  # features, or 'diagnoses' or 'radiology', that no row has; they are masked
    unmatched: list[str]  # features with none of the fitted categories; they are masked too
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

    def save(self, path: str | Path) -> None:
        saved = {"format_version": FORMAT_VERSION, **asdict(self), "settings": self.settings.model_dump()}
        Path(path).write_text(json.dumps(saved, indent=1) + "\n", encoding="utf-8")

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

    def apply(
        self,
        dataset: str,
        split: str | None = None,
        *,
        home: str | Path | None = None,
        study: str | None = None,
    ) -> Applied:
        """Transform one split of a warehouse in memory, or all of them in the order train, val, test.

        Features match by name. A different outcome, horizon, window or unit is refused.
        """
        if split is not None and split not in SPLITS:
            raise SurvhouseError(f"split must be one of {', '.join(SPLITS)}, not {split!r}.")
        with read_warehouse(dataset, home, study) as reader:
            self._require_same_task(reader, dataset)
            labels = reader.labels(split)
            labels["groups"] = {name: values for name, values in labels["groups"].items() if values.any()}
            named = replace(self, columns=[_as_named_in(reader, column) for column in self.columns])
            arrays = named._arrays(reader, [split] if split else SPLITS)
        rows = Split(**arrays, **labels)
        absent = self._absent(rows)
        return Applied(rows, absent, self._mask_unmatched_categories(rows), reader.settings)

    def transform(self, reader: WarehouseReader, reports: ReportVectors | None) -> Transform:
        carries_forward = self.settings.dynamic_method == "forward_fill"
        width = self.embedding["width"] if self.embedding else None
        return Transform(reader, self.columns, self.icd_codes, width, reports, carries_forward)

    def _require_same_task(self, reader: WarehouseReader, dataset: str) -> None:
        for name, value in task_of(reader).items():
            if value != self.task[name]:
                raise SurvhouseError(
                    f"The preprocessing was fitted with {name} = {self.task[name]}, but the {dataset} "
                    f"warehouse has {value}. Build that warehouse again with the same outcome and windows."
                )
        for column in self.columns:
            unit = reader.units.get((column.kind, column.feature))
            if unit and column.unit and unit != column.unit:
                raise SurvhouseError(
                    f"{column.feature} was fitted in {column.unit}, but the {dataset} warehouse has it in "
                    f"{unit}. Convert it there, or leave it out with the setting `features`."
                )

    def _arrays(self, reader: WarehouseReader, splits: Sequence[str]) -> dict[str, Any]:
        with embedded_reports(reader, self.settings, splits) if self.embedding else nullcontext() as reports:
            if reports and reports.embedding != self.embedding:
                raise SurvhouseError(
                    f"{self.settings.radiology_model} is not the encoder that embedded the training "
                    "reports: its files have changed. Restore them, or export and train again."
                )
            transform = self.transform(reader, reports)
            n_rows = sum(len(reader.rows[split]) for split in splits)
            arrays = {
                name: np.empty((n_rows, *shape), np.float32) for name, shape in transform.shapes.items()
            }
            stop = 0
            for piece in chain.from_iterable(map(transform.pieces, splits)):
                start, stop = stop, stop + len(piece["x"])
                for name, values in piece.items():
                    arrays[name][start:stop] = values
        return arrays

    def _absent(self, rows: Split) -> list[str]:
        seen = rows.mask.max(axis=(0, 1), initial=0)
        absent = [column.feature for column, found in zip(self.columns, seen, strict=True) if not found]
        others = {"diagnoses": rows.icd, "radiology": rows.rad_mask}
        absent += [name for name, values in others.items() if values is not None and not values.any()]
        return list(dict.fromkeys(absent))

    def _mask_unmatched_categories(self, rows: Split) -> list[str]:
        """Mask and name the features that are spelt otherwise here: every row would pass for `other`."""
        is_used = rows.x[:, 0].any(axis=0)
        unmatched = []
        for feature in dict.fromkeys(column.feature for column in self.columns_of("category")):
            own = np.array(
                [column.kind == "category" and column.feature == feature for column in self.columns]
            )
            if {self.columns[index].category for index in np.flatnonzero(own & is_used)} == {OTHER}:
                rows.x[..., own] = rows.mask[..., own] = 0
                unmatched.append(feature)
        return unmatched


def _as_named_in(reader: WarehouseReader, column: Column) -> Column:
    """A feature that was fitted without a unit in its name is the one that has it here, if only one does."""
    if (column.kind, column.feature) in reader.units:
        return column
    found = [name for name in reader.features_of(column.kind) if name.startswith(f"{column.feature} [")]
    return replace(column, feature=found[0]) if len(found) == 1 else column


def task_of(reader: WarehouseReader) -> dict[str, Any]:
    """What two warehouses must share for one's preprocessing to mean the same in the other."""
    names = ["outcome", "max_horizon_hours", "num_windows", "window_size_hours"]
    return {**{name: reader.settings[name] for name in names}, "causes": list(reader.causes.values())}


def embedded_reports(
    reader: WarehouseReader, settings: ExportSettings, splits: Sequence[str] = SPLITS
) -> AbstractContextManager[ReportVectors | None]:
    """The rows' report vectors, or None if the warehouse has radiology off."""
    if not reader.settings["radiology"]:
        return nullcontext()
    reports = f"""
        select row_index, split = 'train' as is_training, text
        from reports inner join export_rows using (stay_id, landmark_hours)
        where split in {list(splits)}
    """
    return embed_reports(reader.con, reports, reader.home, settings)
