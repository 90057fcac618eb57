"""The dbt-duckdb plugin behind the `raw_table` materialization. It also prepares the warehouse's file."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt_common.exceptions import DbtRuntimeError

from survhouse.errors import SurvhouseError
from survhouse.outputs import private_folder
from survhouse.raw.files import defaults_for_absent_files, raw_tables
from survhouse.raw.parse import parse_once
from survhouse.warehouse.connection import engine_options, open_file


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        os.umask(0o077)  # the warehouse, its spill files and dbt's own are for their owner alone
        self._thread = threading.local()

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        with _as_dbt_error():
            path = Path(creds.path)
            private_folder(path.parent)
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
            table = raw_tables(job["settings"])[job["table"]]
            name = target_config.relation.identifier
            job["outcome"] = parse_once(self._thread.cursor, table, name, job["sql"], job["force"])


@contextmanager
def _as_dbt_error() -> Iterator[None]:
    """dbt prints its own errors without a traceback."""
    try:
        yield
    except (SurvhouseError, OSError, duckdb.Error) as error:
        raise DbtRuntimeError(str(error)) from None
