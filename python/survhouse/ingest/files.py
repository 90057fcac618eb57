"""Which raw files a build needs, and where they are."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from survhouse.errors import SurvhouseError
from survhouse.settings.project import declared_by, seeds, source_of, usual_study
from survhouse.settings.study import resolve

# In order of preference. A gzip comes first: beside it, a plain file may be a half-finished gunzip.
SUFFIXES = (".csv.gz", ".csv", ".tsv.gz", ".tsv", ".parquet")
WORKBOOKS = (".xlsx", ".xls", ".ods")
PROGRAM_FILES = (*WORKBOOKS, ".dta", ".sav", ".sas7bdat", ".xpt")
SEARCHED = ("*", "*/*", "*/*/*")


@dataclass(frozen=True)
class RawTable:
    """A table of a data set's sources.yml, under one build's settings."""

    name: str
    columns: dict[str, str]  # name to DuckDB type
    meta: Mapping[str, Any]  # docs/add-a-data-set.md explains it
    settings: Mapping[str, Any]
    column_meta: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @property
    def is_needed(self) -> bool:
        def any_holds(key: str) -> bool:
            return any(self.settings[name] == value for name, value in self.meta.get(key, {}).items())

        if any_holds("unless"):
            return False
        if "needed_for" in self.meta:
            return not set(self.meta["needed_for"]).isdisjoint(self.settings["concepts"])
        if "needed_if" not in self.meta or any_holds("needed_if"):
            return True
        # Its switch is off, but a concept is made from it. One that may be absent is read if it is there.
        is_for_concepts = not set(self.meta["needed_if"]).isdisjoint(self.settings["reads"])
        return is_for_concepts and ("if_absent" not in self.meta or bool(self.search()))

    @property
    def is_read(self) -> bool:
        """An `optional` file is read where it is present."""
        is_named = self.name in self.settings["files"]
        return self.is_needed and (not self.meta.get("optional") or is_named or bool(self.search()))

    @property
    def setting_names(self) -> list[str]:
        """The settings that decide whether, where and how it is read."""
        in_name = re.findall(r"{(\w+)}", self.meta.get("file", ""))
        switches = [*self.meta.get("needed_if", {}), *self.meta.get("unless", {})]
        in_meta = [self.meta.get("folder", "raw_dir"), *switches, *self.options]
        return ["raw_dir", "files", "concepts" if "needed_for" in self.meta else "reads", *in_name, *in_meta]

    @property
    def is_sheet(self) -> bool:
        """Made by a user, perhaps in a spreadsheet, rather than published."""
        return bool(self.meta.get("is_sheet"))

    @property
    def options(self) -> dict[str, Any]:
        """The settings that change how this table is read."""
        return {name: self.settings[name] for name in self.meta.get("options", [])}

    def find(self) -> Path:
        """The file, or folder of Parquet files, with this table's name in any letter case."""
        if path := self.search():
            return path
        setting, named = self.meta.get("folder", "raw_dir"), self.settings["files"].get(self.name)
        switches = " and ".join(self.meta.get("needed_if", {}))
        remedy = f", correct {setting}, or change {switches}." if switches else f", or correct {setting}."
        if asked := [name for name in self.meta.get("needed_for", []) if name in self.settings["concepts"]]:
            remedy += f" This study needs it for {asked[0]}."
        if self.is_sheet:
            wanted = named or f"{self.name}.csv, .parquet or .xlsx"
            raise SurvhouseError(
                f"No {wanted} is in {self._folder()}. "
                f"Name your file with the setting files, as in {{{self.name}: my_file.csv}}{remedy}"
            )
        wanted = self.meta.get("published_as") or f"{named or self._stem() + '.csv'} or its .gz"
        raise SurvhouseError(
            f"No {wanted} is in {self._folder()} or two levels below. Download it there{remedy}"
        )

    def search(self) -> Path | None:
        """The match nearest to the top of the folder. A sheet must be at the top: drafts may lie below."""
        folder, stem = self._folder(), self._stem()
        named = self.settings["files"].get(self.name)
        if named and parts(folder / str(named)):
            return folder / str(named)
        for pattern in SEARCHED[: 1 if self.is_sheet else None]:
            found = sorted(
                (path for path in folder.glob(pattern) if _stem(path.name) == stem and _is_table(path)),
                key=lambda path: (_rank(path), path),
            )
            if len(found) > 1 and (self.is_sheet or _rank(found[0]) == _rank(found[1])):
                raise SurvhouseError(
                    f"Both {found[0]} and {found[1]} could be {self.name}. "
                    f"Choose one with the setting files, as in {{{self.name}: path}}."
                )
            if found:
                return found[0]
        others = (path for path in sorted(folder.iterdir()) if path.suffix.lower() in PROGRAM_FILES)
        return next((path for path in others if path.stem.lower() == stem), None)

    def _stem(self) -> str:
        named = self.settings["files"].get(self.name)
        return _stem(
            Path(str(named)).name if named else self.meta.get("file", self.name).format(**self.settings)
        )

    def _folder(self) -> Path:
        setting = self.meta.get("folder", "raw_dir")
        given = self.settings[setting] or self.settings["raw_dir"]
        if not given:
            raise SurvhouseError(
                "Setting raw_dir is missing. Name the raw files' folder: --vars '{raw_dir: DIR}'."
            )
        folder = Path(given).expanduser().resolve()
        if not folder.is_dir():
            raise SurvhouseError(f"{folder} is not a folder. Point {setting} at the folder of raw files.")
        return folder


def raw_tables(settings: Mapping[str, Any]) -> dict[str, RawTable]:
    tables = {
        table["name"]: RawTable(
            table["name"],
            {column["name"].lower(): column["data_type"] for column in table["columns"]},
            _meta(table),
            settings,
            {column["name"].lower(): _meta(column) for column in table["columns"]},
        )
        for table in source_of(settings["dataset"])["tables"]
    }
    if unknown := sorted(settings["files"].keys() - tables.keys()):
        raise SurvhouseError(f"Setting files names {unknown[0]!r}, which is not one of: {', '.join(tables)}.")
    names = {name: None for table in tables.values() for name in table.columns}
    qualified = {f"{table.name}.{name}" for table in tables.values() for name in table.columns}
    if unknown := sorted(map(str, settings.get("columns", {}).keys() - names.keys() - qualified)):
        raise SurvhouseError(
            f"Setting columns names {unknown[0]!r}, which is not one of: {', '.join(names)}. "
            "Write our name first, as in {stay_id: my_column}."
        )
    return tables


def settings_for(dataset: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Every setting that SQL reads, checked, with defaults filled in."""
    given = {"study": usual_study(), **given}
    return resolve(dataset, given, declared_by(dataset), _defaults_for_absent_files(dataset, given), seeds())


def _defaults_for_absent_files(dataset: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults that change because an optional table is neither named nor there."""
    files = given.get("files") or {}
    if not given.get("raw_dir") or not isinstance(files, Mapping):
        return {}  # other checks explain these
    located = {"raw_dir": str(given["raw_dir"]), "files": files}
    defaults: dict[str, Any] = {}
    for table in source_of(dataset)["tables"]:
        name, meta = table["name"], _meta(table)
        if "if_absent" in meta and name not in files and not RawTable(name, {}, meta, located).search():
            defaults |= meta["if_absent"]
    return defaults


def parts(path: Path) -> list[Path]:
    """The files that make a table: one, or a folder's Parquet files. Hidden ones are a tool's leftovers."""
    if not path.is_dir():
        return [path] if path.is_file() else []
    found = (part for part in path.rglob("*.parquet") if part.is_file())
    return sorted(part for part in found if not any(name[0] in "._" for name in part.relative_to(path).parts))


def is_parquet(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".parquet"


def identity(path: Path) -> dict[str, Any]:
    """What tells one version of a file or folder from another, without reading it."""
    statuses = {str(part): part.stat() for part in (parts(path) or [path])}
    versions = {name: (status.st_size, status.st_mtime_ns) for name, status in statuses.items()}
    sizes, times = zip(*versions.values(), strict=True)
    listing = {"listing": hashlib.sha256(repr(versions).encode()).hexdigest()} if path.is_dir() else {}
    return {"path": str(path), "bytes": sum(sizes), "modified_ns": max(times), **listing}


def _meta(entry: Mapping[str, Any]) -> Mapping[str, Any]:
    return entry.get("config", {}).get("meta", {})


def _is_table(path: Path) -> bool:
    return (path.is_dir() or path.name.lower().endswith(SUFFIXES)) and bool(parts(path))


def _rank(path: Path) -> int:
    return next((rank for rank, end in enumerate(SUFFIXES) if path.name.lower().endswith(end)), len(SUFFIXES))


def _stem(name: str) -> str:
    return re.sub(f"({'|'.join(map(re.escape, SUFFIXES))})$", "", name.lower())
