"""What one dbt command works with: its settings, and which model read which."""

import json
import os
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from threading import RLock
from typing import Any

import duckdb
from dbt.adapters.factory import get_adapter_by_type
from dbt.flags import get_flags

from survhouse.errors import SurvhouseError
from survhouse.ingest.files import settings_for
from survhouse.settings.config import own_variables, sql_settings, with_full_paths
from survhouse.settings.project import declared_by, seeds, usual_study
from survhouse.spark.ready_layer import ReadyLayer

_LOCK = RLock()  # dbt's threads share one Invocation


class Invocation:
    def __init__(self, engine: str) -> None:
        self._flags: Any = get_flags()
        self.adapter: Any = get_adapter_by_type(engine)
        self.is_on_spark = engine == "spark"
        self.schema: str = self.adapter.config.credentials.schema
        self.is_building = self.flag("WHICH") in ("build", "run", "retry")
        self.seeds = seeds()
        self.used: dict[str, set[str]] = defaultdict(set)  # by model
        self.answers: dict[str, Any] = {}  # by query
        self.files: dict[str, dict[str, Any]] = {}  # by raw table

    def flag(self, name: str) -> Any:
        return getattr(self._flags, name, None)

    @property
    def con(self) -> duckdb.DuckDBPyConnection:
        """This thread's DuckDB cursor, which dbt can interrupt."""
        return self.adapter.connections.get_thread_connection().handle.cursor().bare

    def rows(self, sql: str) -> list[Any]:
        return list(self.adapter.connections.add_query(sql, auto_begin=False)[1].fetchall())

    @cached_property
    def layer(self) -> ReadyLayer:
        return ReadyLayer(self.rows, self.schema)

    @cached_property
    def dataset(self) -> str:
        return self.layer.origin["dataset"] if self.is_on_spark else self.adapter.config.target_name

    @cached_property
    def given(self) -> dict[str, Any]:
        """What the user set. A whole build starts afresh; any other command adds to what is stored."""
        # `survhouse run` uses the environment, because a change of --vars makes dbt parse everything again.
        from_run = os.environ.get("SURVHOUSE_SETTINGS")
        given = json.loads(from_run or "{}") | dict(self.flag("VARS") or {})
        own = own_variables(
            given, self.layer.origin["declared"] if self.is_on_spark else declared_by(self.dataset)
        )
        given = with_full_paths({name: given[name] for name in given if name not in own}, Path.cwd())
        is_whole = self.is_building and not any(map(self.flag, ("SELECT", "EXCLUDE", "SELECTOR")))
        if from_run or (is_whole and (given.keys() - {"study"} or self._in_files)):
            return given
        return self._stored() | given

    @cached_property
    def _in_files(self) -> dict[str, Any]:
        return sql_settings(self.dataset, {})

    def _stored(self) -> dict[str, Any]:
        database = self.adapter.config.credentials.database
        relation = self.adapter.get_relation(database, self.schema, "settings")
        if not relation or "given" not in {
            column.name for column in self.adapter.get_columns_in_relation(relation)
        }:
            return {}
        rows = self.rows(f"select name, given from {relation} where given is not null")
        return {name: json.loads(given) for name, given in rows}

    @property
    def settings(self) -> dict[str, Any]:
        with _LOCK:
            return self._settings

    @cached_property
    def _settings(self) -> dict[str, Any]:
        given = self._in_files | self.given
        if self.is_on_spark:
            return self.layer.settings({"study": usual_study()} | given)
        settings = settings_for(self.dataset, {"study": self.schema} | given)
        if settings["study"] != self.schema:
            raise SurvhouseError(
                f"The study is {settings['study']}, but the profile would build in {self.schema}. Add --vars "
                f"'{{study: {settings['study']}}}', in lower case, or give profiles.yml that schema."
            )
        return settings


def invocation_of(context: Mapping[str, Any]) -> Invocation:
    with _LOCK:
        return _invocation(context["invocation_id"], context["target"]["type"])


@lru_cache(maxsize=1)
def _invocation(invocation_id: str, engine: str) -> Invocation:
    return Invocation(engine)
