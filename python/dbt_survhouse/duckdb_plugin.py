"""The dbt-duckdb plugin: it prepares the warehouse's file, and keeps patients' values out of errors."""

import os
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin

from dbt_survhouse.refusals import as_refusal, values_hidden
from survhouse.warehouse.connection import engine_options, home_folder, open_file


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        os.umask(0o077)  # the warehouse, its spill files and dbt's own are for their owner alone

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        with as_refusal():
            # dbt reads the profile's path as a URL, so a folder with a # cannot be named there.
            path = home_folder() / creds.path
            creds.path = str(path)
            config.update(engine_options())
            # Opened here first, to explain a lock. dbt's connection then shares this one.
            self._connection = open_file(path, config)

    def modify_cursor(self, cursor: duckdb.DuckDBPyConnection) -> "_DiscreetCursor":
        return _DiscreetCursor(cursor)


class _DiscreetCursor:
    def __init__(self, cursor: duckdb.DuckDBPyConnection) -> None:
        self.bare = cursor  # for the reader, which words its own errors

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.bare, name)
        return values_hidden()(found) if name.startswith(("execute", "fetch")) else found
