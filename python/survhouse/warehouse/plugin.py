"""The dbt-duckdb plugin behind the `raw_table` materialization. It also prepares the warehouse's file."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb
from dbt.adapters.duckdb.environments.local import DuckDBCursorWrapper
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt_common.exceptions import DbtRuntimeError

from survhouse.errors import SurvhouseError
from survhouse.ingest.files import defaults_for_absent_files, raw_tables
from survhouse.ingest.parse import parse_once, parsed_files, require_unchanged
from survhouse.warehouse.connection import engine_options, home_folder, open_file


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        os.umask(0o077)  # the warehouse, its spill files and dbt's own are for their owner alone
        self._thread = threading.local()
        self._files_in_use: list[dict[str, Any]] = []

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        with _as_dbt_error():
            # dbt reads the profile's path as a URL, so a folder with a # cannot be named there.
            path = home_folder() / creds.path
            creds.path = str(path)
            config.update(engine_options())
            # Opened here first, to explain a lock. dbt's connection then shares this one.
            self._connection = open_file(path, config)

    def configure_cursor(self, cursor: duckdb.DuckDBPyConnection) -> None:
        self._thread.cursor = cursor  # reading on dbt's own cursor lets dbt interrupt it

    def store(self, target_config: Any) -> None:
        job = target_config.config
        with _as_dbt_error():
            if "given" in job:
                job["defaults"] = defaults_for_absent_files(job["dataset"], job["given"])
                return
            if "is_last" in job:
                for file in self._files_in_use:
                    require_unchanged(file)
                return
            table = raw_tables(job["settings"])[job["table"]]
            name = target_config.relation.identifier
            job["outcome"] = parse_once(self._thread.cursor, table, name, job["sql"], job["force"])
            if table.is_needed:
                self._files_in_use.append(parsed_files(self._thread.cursor)[name])


@contextmanager
def _as_dbt_error() -> Iterator[None]:
    """dbt prints its own errors without a traceback."""
    try:
        yield
    except (SurvhouseError, OSError, duckdb.Error) as error:
        raise DbtRuntimeError(str(error)) from None


@contextmanager
def _values_hidden() -> Iterator[None]:
    """DuckDB quotes the value that it cannot convert or compute with, and that may be a patient's id."""
    try:
        yield
    except (duckdb.ConversionException, duckdb.OutOfRangeException) as error:
        column = re.search(r"source column (\w+)$", str(error), re.MULTILINE)
        raise DbtRuntimeError(
            f"A value{f' of {column[1]}' if column else ''} has the wrong type or size for its use. "
            "In cohort_filter, put quotes around text and ids. Otherwise, look for an impossible number "
            "in the raw files."
        ) from None


# Every statement of a build passes here before dbt logs its error. dbt-duckdb has no hook for that.
DuckDBCursorWrapper.execute = _values_hidden()(DuckDBCursorWrapper.execute)  # type: ignore[method-assign]
