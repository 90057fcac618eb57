"""Run a query over a raw file, while the file is verified and progress is shown."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Any

import duckdb
from tqdm import tqdm

from survhouse.errors import SurvhouseError
from survhouse.ingest.files import RawTable, identity
from survhouse.ingest.integrity import verify
from survhouse.ingest.user_tables import open_table


def parse(
    con: duckdb.DuckDBPyConnection, table: RawTable, view: str, statement: str, sha256: str | None = None
) -> dict[str, Any]:
    """Make `view` show the table's file, run a statement that reads it, and describe the file.

    The file is verified meanwhile, unless its `sha256` is known.
    """
    path = table.find()
    file = identity(path)
    try:
        found = _run(con, table, path, view, statement, sha256)
    finally:
        require_unchanged(file)  # a change explains a bad row or checksum better than they do
    return {"source": table.name, **file, **found}


def require_unchanged(file: dict[str, Any]) -> None:
    """Refuse to go on if a file no longer has the identity that it had when it was opened."""
    path = Path(file["path"])
    if not (path.exists() and identity(path).items() <= file.items()):
        raise SurvhouseError(f"{path} changed during the build. Build again once it is complete.")


def _run(
    con: duckdb.DuckDBPyConnection, table: RawTable, path: Path, view: str, statement: str, sha256: str | None
) -> dict[str, Any]:
    """Run the statement while other threads verify the file and show progress."""
    con.execute("set enable_progress_bar = true; set enable_progress_bar_print = false")
    done, stop = Event(), Event()
    with ThreadPoolExecutor() as pool:
        verified: Future[str] = pool.submit(lambda: sha256 or verify(path, stop))
        pool.submit(_show_progress, con, path, done)
        try:
            with open_table(con, table, path) as (rows, notes):
                con.execute(f"create or replace view {view} as {rows}")
                con.execute(statement)
        except duckdb.InterruptException:
            stop.set()
            raise
        except (SurvhouseError, duckdb.IOException):
            verified.result()  # damage explains a bad row better than the row does
            raise
        finally:
            done.set()
        # A user's table may have been read from a copy that is now gone.
        return {"sha256": verified.result(), "notes": notes, "rows": None if table.is_sheet else rows}


def _show_progress(con: duckdb.DuckDBPyConnection, path: Path, done: Event) -> None:
    shape = "{l_bar}{bar}| {elapsed}<{remaining}"
    with tqdm(desc=path.name, total=100, delay=2, leave=False, disable=None, bar_format=shape) as bar:
        while not done.wait(0.5):
            bar.update(max(con.query_progress() - bar.n, 0))
