"""Which concepts a study asks for, and what they are made from. That decides which raw files are read."""

import csv
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from survhouse.settings.predicates import names_in

Row = Mapping[str, str]
SWITCHES = ("treatments", "scores")
_SUMMARIES = ("min_", "max_", "mean_")


class Seeds:
    """The rows of a few seeds, by their first column. Later folders add to earlier ones."""

    def __init__(self, folders: Iterable[Path]) -> None:
        folders = list(folders)
        self.concepts, self.predicates, self.clocks = (
            _rows(folders, name) for name in ("concepts", "outcome_predicates", "outcome_clocks")
        )

    def asked_for(self, settings: Mapping[str, Any]) -> list[str]:
        """The concepts that the switches and predicates name, and all that those are made from."""
        outcome = self.predicates.get(settings["outcome"], {})
        on_state = [settings["criterion"], outcome.get("predicate"), outcome.get("among")]
        names = [name for predicate in on_state for name in names_in(predicate or "")]
        for name in names_in(settings["cohort_filter"] or ""):
            summarised = (name.removeprefix(prefix) for prefix in _SUMMARIES)
            names += [name, *(concept for concept in summarised if self.is_clinical(concept))]
        switches = [name for name in SWITCHES if settings[name]]
        return sorted(self._with_parts([*names, *self.features(settings["features"], switches)]))

    def features(self, chosen: Collection[str] | None, switches: Collection[str]) -> list[str]:
        """The treatments and scores that are to be features: the switches', and any that is chosen."""
        return [
            name
            for name, row in self.concepts.items()
            if row["switch"] in switches or (name in (chosen or []) and self.is_clinical(name))
        ]

    def is_clinical(self, name: str) -> bool:
        """A treatment or a score, and not just a measurement."""
        row = self.concepts.get(name, {})
        return any(row.get(column) for column in ("switch", "holds_hours", "uses", "needs"))

    def can_make(self, name: str, present: Collection[str]) -> bool:
        uses, needs = (self._listed(name, column) for column in ("uses", "needs"))
        made = {part: self.can_make(part, present) for part in uses + needs}
        return name in present or (any(made.values()) and all(made[part] for part in needs))

    def _with_parts(self, names: Iterable[str]) -> set[str]:
        found = {name.removesuffix("_missing") for name in names} & {*self.concepts, "history"}
        parts = [
            part for name in found for column in ("uses", "needs") for part in self._listed(name, column)
        ]
        return found | self._with_parts(parts) if parts else found

    def _listed(self, name: str, column: str) -> list[str]:
        return [part for part in self.concepts.get(name, {}).get(column, "").split("|") if part]


def _rows(folders: Iterable[Path], seed: str) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for path in (folder / "seeds" / f"{seed}.csv" for folder in folders):
        if path.is_file():
            with path.open(encoding="utf-8-sig", newline="") as file:
                rows |= {next(iter(row.values())): row for row in csv.DictReader(file, restval="")}
    return rows
