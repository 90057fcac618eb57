"""Spare `survhouse run` the models that cannot have changed: a visit costs dbt more than most builds.

It applies only while the project, the raw files and the study's tables are as the last run left them, and the
project has no model, test or hook of the user's. Then only a setting can have put a table out of date.
"""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import duckdb

from survhouse.ingest.files import parts, raw_tables
from survhouse.ingest.integrity import checksum
from survhouse.settings.project import PACKAGE_DIR, project_dir, project_file
from survhouse.warehouse.connection import connect, read_settings
from survhouse.warehouse.lineage import Catalog, Record, fault_finder
from survhouse.warehouse.raw_store import ALWAYS_HASHED_BYTES
from survhouse.warehouse.steps import digest

MARK = "last_run"


class Shortcut:
    def __init__(self, settings: Mapping[str, Any], variables: Mapping[str, Any], home: Path) -> None:
        self._settings, self._home = settings, home
        self._mark = home / ".dbt" / settings["dataset"] / settings["study"] / MARK
        self._inputs = repr([variables, *_versions_of_code(), *_versions_of_files(settings)])

    def models_to_build(self, given: Mapping[str, Any]) -> list[str] | None:
        """None means all."""
        if not self._mark.is_file() or not (self._home / f"{self._settings['dataset']}.duckdb").is_file():
            return None
        with self._connect() as con:
            catalog, records = self._records(con)
            if self._mark.read_text() != digest(f"{self._inputs}{records}"):
                return None
            fault_of = fault_finder(catalog, read_settings(con))
            if any(map(fault_of, records)):  # someone has changed a seed's table, or dropped one
                return None
            stored = {name for (name,) in con.sql("select name from settings where given notnull").fetchall()}
            is_as_stored = read_settings(con) == self._settings and stored == given.keys() | {"study"}
            fault_of = fault_finder(catalog, self._settings)
            outdated = [relation for relation in records if fault_of(relation)]
        for file in (record.file for name, record in records.items() if record.file and name not in outdated):
            sys.stderr.write("".join(f"{note}\n" for note in file["notes"]))
        # Any step at all has dbt store the settings.
        return [] if is_as_stored else ["faults", *(relation.rpartition(".")[2] for relation in outdated)]

    def forget(self) -> None:
        self._mark.unlink(missing_ok=True)

    def remember(self) -> None:
        with self._connect() as con:
            self._mark.write_text(digest(f"{self._inputs}{self._records(con)[1]}"))

    def _connect(self) -> duckdb.DuckDBPyConnection:
        return connect(self._settings["dataset"], self._home, self._settings["study"])

    def _records(self, con: duckdb.DuckDBPyConnection) -> tuple[Catalog, dict[str, Record]]:
        catalog, prefix = Catalog(con), f"{self._settings['dataset']}.{self._settings['study']}."
        records = sorted(catalog.records().items())
        return catalog, {name: record for name, record in records if name.startswith(prefix)}


def _versions_of_code() -> Iterator[tuple[Any, ...]]:
    folders = [*Path(__file__).parents[2].glob("*survhouse"), *project_dir().glob("dbt_packages/*/macros")]
    for root in sorted({PACKAGE_DIR, project_dir()}):
        moved = (paths for key, paths in project_file(root).items() if key.endswith("-paths"))
        names = [
            "models",
            "macros",
            "seeds",
            "tests",
            "snapshots",
            *(name for paths in moved for name in paths),
        ]
        folders += [root / name for name in names]
        yield from map(_version, sorted(root.glob("*.yml")))
    files = (file for folder in folders for file in folder.rglob("*"))
    yield from map(
        _version, sorted(file for file in files if file.suffix in (".sql", ".yml", ".yaml", ".csv", ".py"))
    )
    yield tuple(sorted(project_dir().glob("dbt_packages/*")))


def _versions_of_files(settings: Mapping[str, Any]) -> Iterator[tuple[Any, ...]]:
    for path in (table.find() for table in raw_tables(settings).values() if table.is_read):
        versions = [_version(part) for part in parts(path)]
        is_small = sum(size for _, size, *_ in versions) <= ALWAYS_HASHED_BYTES
        yield *versions, is_small and checksum(path)


def _version(file: Path) -> tuple[Any, ...]:
    status = file.stat()
    return file, status.st_size, status.st_mtime_ns, status.st_ctime_ns
