"""Parse a raw file into a table, once for each version of the file and of the query."""

import hashlib
import json
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Any

import duckdb
from tqdm import tqdm

from survhouse.errors import SurvhouseError
from survhouse.ingest.files import RawTable, identity
from survhouse.ingest.integrity import verify
from survhouse.ingest.scan import literal
from survhouse.ingest.user_tables import open_table


def parse_once(con: duckdb.DuckDBPyConnection, table: RawTable, name: str, sql: str, force: bool) -> str:
    """Store `sql`, which selects from a view named like the raw table, as `name`. Says what was done."""
    if not table.is_needed:
        return "not needed"
    path = table.find()
    file = identity(path)
    query = hashlib.sha256(
        f"{table.columns}{table.column_meta}{table.meta}{table.options}{sql}".encode()
    ).hexdigest()
    earlier = parsed_files(con).get(name)
    sha256 = earlier["sha256"] if earlier and file.items() <= earlier.items() and not force else None
    if earlier and sha256 and earlier["query"] == query:
        _tell(earlier.get("notes", []))
        return "unchanged"

    con.begin()
    try:
        sha256, notes = _store(con, table, path, f'create or replace table main."{name}" as {sql}', sha256)
        require_unchanged(file)
        record = {"source": table.name, **file, "sha256": sha256, "query": query, "notes": notes}
        con.execute(f'comment on table main."{name}" is {literal(json.dumps(record))}')
    except BaseException:
        con.rollback()
        require_unchanged(file)  # a change explains a bad row or checksum better than they do
        raise
    con.commit()
    _tell(notes)
    return "read"


def require_unchanged(file: dict[str, Any]) -> None:
    """Refuse to go on if a file no longer has the identity that it had when it was opened."""
    path = Path(file["path"])
    if not (path.exists() and identity(path).items() <= file.items()):
        raise SurvhouseError(f"{path} changed during the build. Build again once it is complete.")


def parsed_files(con: duckdb.DuckDBPyConnection) -> dict[str, dict[str, Any]]:
    """What each raw table was parsed from. It is the table's comment, so the two change together."""
    rows = con.execute("select table_name, comment from duckdb_tables() where comment like '{%'").fetchall()
    return {name: json.loads(comment) for name, comment in rows}


def _tell(notes: list[str]) -> None:
    sys.stderr.write("".join(f"{note}\n" for note in notes))


def _store(
    con: duckdb.DuckDBPyConnection, table: RawTable, path: Path, statement: str, sha256: str | None
) -> tuple[str, list[str]]:
    """Run the statement while other threads verify the file and show progress."""
    con.execute("set enable_progress_bar = true; set enable_progress_bar_print = false")
    done, stop = Event(), Event()
    with ThreadPoolExecutor() as pool:
        verified: Future[str] = pool.submit(lambda: sha256 or verify(path, stop))
        pool.submit(_show_progress, con, path, done)
        try:
            with open_table(con, table, path) as (rows, notes):
                con.execute(f'create or replace temp view "{table.name}" as {rows}')
                con.execute(statement)
        except duckdb.InterruptException:
            stop.set()
            raise
        except (SurvhouseError, duckdb.IOException):
            verified.result()  # damage explains a bad row better than the row does
            raise
        finally:
            done.set()
        return verified.result(), notes


def _show_progress(con: duckdb.DuckDBPyConnection, path: Path, done: Event) -> None:
    shape = "{l_bar}{bar}| {elapsed}<{remaining}"
    with tqdm(desc=path.name, total=100, delay=2, leave=False, disable=None, bar_format=shape) as bar:
        while not done.wait(0.5):
            bar.update(max(con.query_progress() - bar.n, 0))
