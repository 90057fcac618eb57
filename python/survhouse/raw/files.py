"""Which raw files a build needs, and where they are."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from survhouse.errors import SurvhouseError
from survhouse.warehouse.project import source_of

# In order of preference. A gzip comes first: beside it, a plain file may be a half-finished gunzip.
SUFFIXES = (".csv.gz", ".csv")
SEARCHED = ("*", "*/*", "*/*/*")


@dataclass(frozen=True)
class RawTable:
    """A table of a data set's sources.yml, under one build's settings."""

    name: str
    columns: dict[str, str]  # name to DuckDB type
    meta: Mapping[str, Any]
    settings: Mapping[str, Any]

    @property
    def is_needed(self) -> bool:
        conditions = self.meta.get("needed_if", {})
        return not conditions or any(self.settings[name] == value for name, value in conditions.items())

    def find(self) -> Path:
        """The file with this table's name, in any letter case, nearest to the top of its folder."""
        folder = self._folder()
        named = self.settings["files"].get(self.name)
        if named and (folder / named).is_file():
            return folder / named
        stem = _stem(Path(named).name if named else self.meta.get("file", self.name).format(**self.settings))
        for pattern in SEARCHED:
            found = [path for path in folder.glob(pattern) if _stem(path.name) == stem and path.is_file()]
            for suffix in SUFFIXES:
                match sorted(path for path in found if path.name.lower().endswith(suffix)):
                    case [path]:
                        return path
                    case [first, second, *_]:
                        raise SurvhouseError(
                            f"Both {first} and {second} could be {self.name}. "
                            f"Choose one with the setting files, as in {{{self.name}: path}}."
                        )
        setting = self.meta.get("folder", "raw_dir")
        switches = " and ".join(self.meta.get("needed_if", {}))
        raise SurvhouseError(
            f"No {named or stem + '.csv'} or its .gz is in {folder} or two levels below. Download it there"
            + (f", correct {setting}, or change {switches}." if switches else f", or correct {setting}.")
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
            table.get("config", {}).get("meta", {}),
            settings,
        )
        for table in source_of(settings["dataset"])["tables"]
    }
    if unknown := sorted(settings["files"].keys() - tables.keys()):
        raise SurvhouseError(f"Setting files names {unknown[0]!r}, which is not one of: {', '.join(tables)}.")
    return tables


def identity(path: Path) -> dict[str, Any]:
    """What tells one version of a file from another, without reading it."""
    status = path.stat()
    return {"path": str(path), "bytes": status.st_size, "modified_ns": status.st_mtime_ns}


def _stem(name: str) -> str:
    name = name.lower()
    return next((name.removesuffix(suffix) for suffix in SUFFIXES if name.endswith(suffix)), name)
