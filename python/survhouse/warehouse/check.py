"""Find what is missing or wrong in the raw files before a long build."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import duckdb

from survhouse.errors import SurvhouseError
from survhouse.ingest.absent import absent_files
from survhouse.ingest.files import RawTable, identity, is_parquet, raw_tables, settings_for
from survhouse.ingest.header import header_of
from survhouse.ingest.integrity import verify
from survhouse.ingest.user_tables import open_table
from survhouse.settings.config import sql_settings
from survhouse.warehouse.connection import engine_options

# Smaller files are checked whole. The build verifies and parses all of a larger one.
WHOLE_CHECK_BYTES = 30_000_000
SAMPLE_ROWS = 5_000


def check(
    dataset: str, raw: str | Path | None = None, settings: Mapping[str, Any] | None = None
) -> list[str]:
    """Check the settings and every file that they need. Returns a line per file, or raises all faults."""
    given = {**(settings or {}), **({"raw_dir": raw} if raw else {})}
    chosen = settings_for(dataset, sql_settings(dataset, given))
    return [*check_files(chosen, whole_bytes=WHOLE_CHECK_BYTES), *absent_files(chosen)]


def check_files(
    settings: Mapping[str, Any], whole_bytes: int = 0, parsed: Collection[Mapping[str, Any]] = ()
) -> list[str]:
    """Files that are already `parsed` are not opened."""
    lines, faults = [], []
    for table in raw_tables(settings).values():
        try:
            if not table.is_read:
                continue
            path = table.find()
            file = identity(path)
            if any(file.items() <= earlier.items() for earlier in parsed):
                continue
            if table.is_sheet and not whole_bytes:
                header_of(table, path)  # its columns' kinds depend on every row, so leave those to the build
                continue
            whole = file["bytes"] <= whole_bytes
            found = _check_content(
                table, path, whole, summarise=whole or (whole_bytes > 0 and is_parquet(path))
            )
            lines.append(f"{path} ({file['bytes'] / 1e6:,.1f} MB): " + "\n  ".join(found))
        except (SurvhouseError, OSError) as fault:
            faults.append(str(fault))
    if faults:
        raise SurvhouseError("\n".join(dict.fromkeys(faults)))
    return lines


def _check_content(table: RawTable, path: Path, whole: bool, summarise: bool) -> list[str]:
    if whole:
        verify(path)
    with duckdb.connect(config=engine_options() | {"temp_directory": ""}) as con:
        con.execute("set enable_progress_bar = false")
        try:
            with open_table(con, table, path) as (rows, notes):
                con.execute(f"create view checked as {rows}")
                sample = "checked" if whole else f"(from checked limit {SAMPLE_ROWS})"
                # Counting every column makes DuckDB convert every column.
                ((count, *_),) = con.execute(f"select count(*), count(columns(*)) from {sample}").fetchall()
                query = summarise and table.meta.get("summary")
                summary = con.execute(query).fetchall() if query else []
        except (SurvhouseError, duckdb.IOException, duckdb.OutOfMemoryException) as fault:
            verify(path)  # damage explains a bad row better than the row does
            raise SurvhouseError(str(fault)) from None
    if faults := [f"{path}: {line}" for line, is_fault in summary if is_fault]:
        raise SurvhouseError("\n".join(faults))
    extent = f"{count:,} rows, all checked" if whole else f"the first {count:,} rows checked"
    return [extent, *notes, *(line for line, _ in summary if line)]
