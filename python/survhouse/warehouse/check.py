"""Find what is missing or wrong in the raw files before a long build."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import duckdb

from survhouse.errors import SurvhouseError
from survhouse.raw.files import RawTable, identity, raw_tables
from survhouse.raw.integrity import verify
from survhouse.raw.source import open_source
from survhouse.warehouse.settings import resolve

# Smaller files are checked whole. The build verifies and parses all of a larger one.
WHOLE_CHECK_BYTES = 30_000_000
SAMPLE_ROWS = 5_000


def check(
    dataset: str, raw: str | Path | None = None, settings: Mapping[str, Any] | None = None
) -> list[str]:
    """Check the settings and every file that they need. Returns a line per file, or raises with all faults."""
    given = {**(settings or {}), **({"raw_dir": str(raw)} if raw else {})}
    return check_files(resolve(dataset, given), whole_bytes=WHOLE_CHECK_BYTES)


def check_files(
    settings: Mapping[str, Any], whole_bytes: int = 0, parsed: Collection[Mapping[str, Any]] = ()
) -> list[str]:
    """Files that are already `parsed` are not opened."""
    lines, faults = [], []
    for table in raw_tables(settings).values():
        if not table.is_needed:
            continue
        try:
            path = table.find()
            file = identity(path)
            if not any(file.items() <= earlier.items() for earlier in parsed):
                extent = _check_content(table, path, whole=file["bytes"] <= whole_bytes)
                lines.append(f"{path} ({file['bytes'] / 1e6:,.1f} MB): {extent}")
        except (SurvhouseError, OSError) as fault:
            faults.append(str(fault))
    if faults:
        raise SurvhouseError("\n".join(dict.fromkeys(faults)))
    return lines


def _check_content(table: RawTable, path: Path, whole: bool) -> str:
    if whole:
        verify(path)
    with duckdb.connect() as con:
        con.execute("set enable_progress_bar = false")
        try:
            with open_source(con, table, path, None if whole else SAMPLE_ROWS) as (rows, notes):
                # Counting every column makes DuckDB convert every column.
                ((count, *_),) = con.execute(f"select count(*), count(columns(*)) from ({rows})").fetchall()
        except (SurvhouseError, duckdb.IOException) as fault:
            verify(path)  # damage explains a bad row better than the row does
            raise SurvhouseError(str(fault)) from None
    extent = f"{count:,} rows, all checked" if whole else f"the first {count:,} rows checked"
    return "\n  ".join([extent, *notes])
