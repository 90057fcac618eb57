"""The one seam between dbt and survhouse's Python. dbt loads any package whose name begins with `dbt_`.

Macros call `macro_api` as `modules.survhouse`, and profiles name `duckdb_plugin`.
"""

import os
from importlib import import_module
from typing import Any

from dbt.context import base
from dbt.flags import get_flags
from dbt.plugins.manager import dbtPlugin


class Survhouse(dbtPlugin):
    def initialize(self) -> None:
        os.environ["SURVHOUSE_PROJECT"] = str(getattr(get_flags(), "PROJECT_DIR", None) or ".")
        if self.project_name != "survhouse":
            import_module("survhouse.settings.project").link_package()


class _MacroApi:
    """Imported on first use, so that other dbt projects in this environment do not pay for it."""

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module("dbt_survhouse.macro_api"), name)


plugins = [Survhouse]

# dbt has no hook that gives macros a function, on Spark as on DuckDB. This is all that we change in it.
_dbt_modules = base.get_context_modules
base.get_context_modules = lambda: {**_dbt_modules(), "survhouse": _MacroApi()}  # type: ignore[dict-item]
