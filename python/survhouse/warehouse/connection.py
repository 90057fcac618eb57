"""Open a warehouse."""

import json
import os
import re
from pathlib import Path
from typing import Any

import duckdb

from survhouse.errors import SurvhouseError
from survhouse.outputs import private_folder, staged_files
from survhouse.settings.config import study_of
from survhouse.settings.project import study_dir
from survhouse.warehouse.upgrade import STORAGE_VERSION, is_of_first_release, upgrade

_WRITE_FAULTS = {
    "No space left on device|Disk quota exceeded|File too large": "the disk is full. Free some space",
    "Permission denied|Read-only file system": "the folder is read-only or not yours. Correct that",
}


def home_folder(home: str | Path | None = None) -> Path:
    """The folder of warehouses and caches. A study has one, from whichever of its folders a command runs."""
    usual = (study_dir() or Path()) / "warehouse"
    return Path(home or os.environ.get("SURVHOUSE_HOME") or usual).expanduser().resolve()


def warehouse_path(dataset: str, home: str | Path | None = None) -> Path:
    return home_folder(home) / f"{dataset}.duckdb"


def engine_options() -> dict[str, Any]:
    """Past its memory limit DuckDB spills to a folder beside the warehouse."""
    options = {
        "memory_limit": os.environ.get("SURVHOUSE_MEMORY_LIMIT", "2GB"),
        "autoinstall_known_extensions": False,
        "preserve_insertion_order": False,
    }
    if threads := os.environ.get("SURVHOUSE_THREADS"):
        options["threads"] = threads
    return options


def open_file(path: Path, options: dict[str, Any], read_only: bool = False) -> duckdb.DuckDBPyConnection:
    try:
        if read_only:
            return duckdb.connect(path, read_only=True, config=options)
        _prepare(path)
        con = duckdb.connect(path, config=options)
        if is_of_first_release(con):
            upgrade(con, path)
            con = duckdb.connect(path, config=options)
        return con
    except duckdb.Error as error:
        if re.search("Could not set lock|another process", str(error)):
            holder = re.search(r"PID \d+", str(error))
            raise SurvhouseError(
                f"{path} is open in another process{f' ({holder[0]})' if holder else ''}. Wait for that "
                "build or export to end, or close the SQL prompt or notebook that holds it, then retry."
            ) from None
        raise SurvhouseError(
            write_fault_in(str(error), path.parent)
            or f"Cannot open {path}: {error}\nCheck the folder's permissions and free space, "
            "and SURVHOUSE_MEMORY_LIMIT and SURVHOUSE_THREADS if you set them."
        ) from None


def write_fault_in(message: str, home: Path) -> str | None:
    """The cause and remedy, if an error from dbt or DuckDB says that it could not write in `home`."""
    for signs, fault in _WRITE_FAULTS.items():
        if re.search(signs, message) and (str(home) in message or "full" in fault):
            return f"Cannot write to {home}: {fault}, or set SURVHOUSE_HOME to another folder."
    return None


def _prepare(path: Path) -> None:
    """Create a warehouse whole, since DuckDB never opens one whose creation was cut short.

    Its log and its spill folder are made here too, so that they are private and ignored in any folder.
    """
    if any("?" in name for name in path.parts[1:]):  # DuckDB would cut its log's path there
        raise SurvhouseError(f"DuckDB cannot write to {path.parent}. Set SURVHOUSE_HOME to a path with no ?.")
    if not path.exists():
        with staged_files(path.parent) as stage:
            if not path.exists():  # another build may have held the folder
                duckdb.connect(
                    stage / path.name, config={"storage_compatibility_version": STORAGE_VERSION}
                ).close()
                (stage / f"{path.name}.wal").touch()
    private_folder(f"{path}.tmp")


def connect(
    dataset: str, home: str | Path | None = None, study: str | None = None
) -> duckdb.DuckDBPyConnection:
    """A read-only connection to one study. Refuses a warehouse that is missing or being built."""
    path, study = warehouse_path(dataset, home), study_of(dataset, study)
    if not path.is_file():
        raise SurvhouseError(
            f"There is no warehouse at {path}. Build it with `survhouse run {dataset}` or set SURVHOUSE_HOME."
        )
    con = open_file(path, engine_options(), read_only=True)
    built = con.sql(
        "select schema_name from duckdb_tables() where table_name = 'settings' order by 1"
    ).fetchall()
    if built and (study,) not in built:
        con.close()
        names = ", ".join(name for (name,) in built)
        raise SurvhouseError(f"{path} has no study {study}. Build it, or choose one with --study: {names}.")
    return con.execute(f'use "{dataset}"."{study}"') if built else con


def read_settings(con: duckdb.DuckDBPyConnection) -> dict[str, Any]:
    """The SQL settings that the warehouse was built with."""
    rows = con.sql("select name, value from settings order by name").fetchall()
    return {name: json.loads(value) for name, value in rows}
