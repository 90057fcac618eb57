"""Resolve SQL settings without starting dbt, by rendering the macros that dbt itself uses."""

import re
from collections.abc import Mapping
from functools import cache
from types import SimpleNamespace
from typing import Any, NoReturn

from jinja2.runtime import Context, Macro
from jinja2.sandbox import SandboxedEnvironment

from survhouse.errors import SurvhouseError
from survhouse.ingest.files import defaults_for_absent_files
from survhouse.warehouse.project import PROJECT_DIR, project_rules, source_of

_MACRO_FILES = ("resolve_settings.sql", "derive_settings.sql")


def resolve(dataset: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Every SQL setting, checked and typed, with defaults filled in."""
    given = defaults_for_absent_files(dataset, given) | dict(given)
    return _value_of(_macros().resolve_settings, dataset, given, project_rules(), _declared(dataset))


def setting_names(dataset: str) -> list[str]:
    return [*{**project_rules(), **_declared(dataset).get("settings", {})}]


def _declared(dataset: str) -> dict[str, Any]:
    return source_of(dataset).get("config", {}).get("meta", {})


class _Returned(Exception):
    """How a dbt macro hands back a value."""


def _return(value: object) -> NoReturn:
    raise _Returned(value)


def _refuse(message: str) -> NoReturn:
    raise SurvhouseError(message)


class _DbtJinja(SandboxedEnvironment):
    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(function, Macro):
            return super().call(context, function, *args, **kwargs)
        return _value_of(function, *args)


def _value_of(macro: Macro, *args: Any) -> Any:
    try:
        return macro(*args)
    except _Returned as returned:
        return returned.args[0]


@cache
def _macros() -> Any:
    context = {
        "return": _return,
        "exceptions": SimpleNamespace(raise_compiler_error=_refuse),
        "modules": SimpleNamespace(re=re),
    }
    text = "".join(
        (PROJECT_DIR / "macros/settings" / name).read_text(encoding="utf-8") for name in _MACRO_FILES
    )
    return _DbtJinja(extensions=["jinja2.ext.do"]).from_string(text, globals=context).module
