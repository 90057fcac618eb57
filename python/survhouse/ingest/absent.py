"""What a build goes without when an optional file is not there."""

import csv
from collections.abc import Mapping
from typing import Any

from survhouse.ingest.files import raw_tables
from survhouse.settings.project import PACKAGE_DIR, project_dir, seeds


def absent_files(settings: Mapping[str, Any]) -> list[str]:
    """A line for each file that would be read if it were there, with the concepts that it has."""
    tables, concepts = raw_tables(settings), _concepts_by_source(settings["dataset"])
    read = [name for name, table in tables.items() if table.is_read]
    supplied = {concept for name in read for concept in concepts.get(name, ())}
    lines = []
    for name, table in tables.items():
        if table.is_needed and name not in read:
            own = concepts.get(name, set())
            losses = {"Left empty": own - supplied, "From other files alone": own & supplied}
            said = (f" {loss}: {', '.join(sorted(names))}." for loss, names in losses.items() if names)
            lines.append(f"The optional file {name} is absent.{''.join(said)}")
    return lines


def _concepts_by_source(dataset: str) -> dict[str, set[str]]:
    concepts: dict[str, set[str]] = {}
    known = seeds().concepts  # the map also has names that only staging uses
    for seed in (seed for root in {PACKAGE_DIR, project_dir()} for seed in root.glob("seeds/code_map.csv")):
        with seed.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            for row in csv.DictReader(file):
                if row.get("dataset") == dataset and row.get("concept") in known:
                    concepts.setdefault(row.get("source", ""), set()).add(row["concept"])
    return concepts
