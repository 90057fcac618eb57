"""Read what `survhouse evaluate` wrote, and check that it belongs to the export."""

import csv
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from survhouse.errors import SurvhouseError
from survhouse.evaluation import FORMAT_VERSION, SETTINGS
from survhouse.evaluation.rows import fingerprints_of, unpack_scored
from survhouse.evaluation.tables import COLUMNS, Row
from survhouse.outputs import finish_commit
from survhouse.provenance import Record, require_same_task, task_of
from survhouse.reporting.privacy import FEWEST
from survhouse.reporting.wording import number
from survhouse.spreadsheet import read_csv
from survhouse.tensors.load import Tensors, read_versioned

_NUMBERS = {"landmark", "cause", "time", "value", "low", "high", "rows", "events", "predicted", "censored"}
_NUMBERS |= {"threshold", "kendall_tau"}


class SavedScores:
    def __init__(self, folder: str | Path, tensors: Tensors) -> None:
        folder = Path(folder).expanduser()
        finish_commit(folder)
        if not (folder / SETTINGS).is_file():
            raise SurvhouseError(
                f"{folder} has no {SETTINGS}. Give the --out folder of `survhouse evaluate`."
            )
        self.settings = read_versioned(folder / SETTINGS, FORMAT_VERSION)
        self._tables = {name: read_table(folder / f"{name}.csv", COLUMNS[name], _NUMBERS) for name in COLUMNS}
        # What the first release did not record is left empty, and only the counts of its rows are checked.
        split, remedy = self.settings["split"], "Run `survhouse evaluate` on this export."
        task = task_of(tensors.manifest["settings"], tensors.causes.values())
        require_same_task(f"{folder}", self.settings.get("task", {}), f"{tensors.path}", task, remedy)
        self.origins: dict[str, Record] = self.settings.get("origins", {})
        self.causes, self.scored = (
            tensors.causes,
            unpack_scored(tensors, split, self.settings.get("left_out", "")),
        )
        self._patients = np.unique(self.scored.patient_ids, return_inverse=True)[1]
        has_same_rows = "rows" not in self.settings or self.settings["rows"] == fingerprints_of(
            tensors, split
        )
        if not (has_same_rows and all(map(self._has_counts, self.rows("outcomes")))):
            raise SurvhouseError(
                f"The scores in {folder} were not made from the export in {tensors.path}: their rows or "
                f"events differ. {remedy}"
            )

    def _has_counts(self, row: Row) -> bool:
        here = self.scored.landmarks == row["landmark"]
        found = here.sum(), self.cases(row["landmark"], row["cause"]).sum(), self.causes.get(row["cause"])
        return found == (row["rows"], row["events"], row["name"])

    def end(self, landmark: float) -> float:
        """The horizon, or the earlier hour to which follow-up allowed this landmark to be scored."""
        return self.settings.get("scored_until", {}).get(f"{landmark:g}", self.settings["horizon"])

    def rows(self, table: str, **wanted: Any) -> list[Row]:
        return where(self._tables[table], **wanted)

    def cases(
        self, landmark: float, cause: int, start: float = -np.inf, end: float | None = None
    ) -> np.ndarray:
        """Which scored rows had the cause in (start, end], by default as far as was scored."""
        landmarks, durations, events = self.scored.landmarks, self.scored.durations, self.scored.events
        within = (durations > start) & (durations <= (self.end(landmark) if end is None else end))
        return (landmarks == landmark) & (events == cause) & within

    def are_enough(self, rows: np.ndarray) -> bool:
        return len(np.unique(self._patients[rows])) >= FEWEST

    def causes_shown(self, landmark: float) -> dict[int, str]:
        """A score that rests on a few events says much about each of them, and little about a model."""
        scored = {row["cause"] for row in self.rows("outcomes", landmark=landmark)}
        return {
            cause: name
            for cause, name in self.causes.items()
            if cause in scored and self.are_enough(self.cases(landmark, cause))
        }

    def times_shown(self, landmark: float, cause: int) -> list[float]:
        times = sorted({min(time, self.end(landmark)) for time in self.settings["times"]})
        return [time for time in times if self.are_enough(self.cases(landmark, cause, end=time))]

    def ranked(self, landmark: float, causes: Collection[int]) -> list[str]:
        """Models by their integrated Brier score over these causes, best first."""
        totals = dict.fromkeys(self.settings["models"], 0.0)
        for row in self.rows("metrics", landmark=landmark, metric="ibs"):
            if row["cause"] in causes:
                totals[row["model"]] += np.inf if row["value"] is None else row["value"]
        return sorted(totals, key=totals.__getitem__)


def read_table(path: Path, columns: Sequence[str], numbers: Collection[str]) -> list[Row]:
    try:
        return [
            {
                name: (float(row[name]) if row[name] else None) if name in numbers else row[name]
                for name in columns
            }
            for row in read_csv(path)
        ]
    except (FileNotFoundError, NotADirectoryError):
        raise SurvhouseError(
            f"{path} is missing. Give the --out folder of the command that writes it."
        ) from None
    except (KeyError, ValueError, csv.Error):
        raise SurvhouseError(
            f"{path} was edited or is damaged. Run the command that wrote it again."
        ) from None


def where(rows: Sequence[Row], **wanted: Any) -> list[Row]:
    return [row for row in rows if wanted.items() <= row.items()]


def values(rows: Sequence[Row], *names: str) -> np.ndarray:
    """(names, rows), with NaN for an empty cell."""
    return np.array([[row[name] for row in rows] for name in names], float)


def interval(rows: Sequence[Row], sign: str = "") -> str:
    """The one row's value and interval, as text."""
    if not rows or rows[0]["value"] is None:
        return "undefined"
    row = rows[0]
    decimals = 4 if row["metric"] in ("ibs", "brier", "ici") else 3
    bounds = [number(row[name], decimals, sign) for name in ("low", "high") if row[name] is not None]
    return number(row["value"], decimals, sign) + (f" ({', '.join(bounds)})" if bounds else "")
