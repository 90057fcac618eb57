"""Gather settings from a config file, a preset and the command line, and give each to its owner."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from survhouse.errors import SurvhouseError
from survhouse.tensors.settings import ExportSettings
from survhouse.warehouse.settings import setting_names
from survhouse.warehouse.survbench_config import translate


@dataclass(frozen=True)
class Config:
    sql: dict[str, Any]
    export: ExportSettings
    out: str | None
    file_names: dict[str, str] | None


def gather(
    dataset: str,
    settings: Mapping[str, Any] | None = None,
    preset: str | None = None,
    config: str | Path | None = None,
) -> Config:
    """`settings` win over the config file, which wins over the preset."""
    given = _read(Path(config), dataset) if config else {}
    out, file_names = given.pop("out", None), given.pop("file_names", None)
    given |= ({"preset": preset} if preset else {}) | dict(settings or {})
    sql_names, export_names = setting_names(dataset), ExportSettings.names()
    for name in given.keys() - {*sql_names, *export_names}:
        close = get_close_matches(str(name), [*sql_names, *export_names], n=1)
        hint = f"Did you mean {close[0]}?" if close else "docs/settings.md lists them all."
        raise SurvhouseError(f"Unknown setting {name!r} for {dataset}. {hint}")
    return Config(
        {name: value for name, value in given.items() if name in sql_names},
        ExportSettings.parse({name: value for name, value in given.items() if name in export_names}),
        out,
        file_names,
    )


def _read(path: Path, dataset: str) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = yaml.safe_load(file) or {}
        if not isinstance(content, dict):
            raise SurvhouseError("Write one `key: value` on each line.")
        return translate(content, dataset) if isinstance(content.get("dataset"), dict) else content
    except (OSError, yaml.YAMLError, SurvhouseError) as error:
        raise SurvhouseError(f"Cannot use the config {path}: {error}") from None
