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


class _AsWritten(yaml.SafeLoader):
    """Values stay text, as with `--set`: YAML would make false of a label `No`, and 8 of a hospital `010`."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = set()
        for key, _ in node.value:
            if str(key.value) in keys:
                raise SurvhouseError(f"Line {key.start_mark.line + 1} repeats {key.value}. Keep one of them.")
            keys.add(str(key.value))
        return super().construct_mapping(node, deep)


for _tag in ("bool", "int", "float", "timestamp", "value"):
    _AsWritten.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _, node: node.value)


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
    for name, entries in given.items():
        for key, value in entries.items() if isinstance(entries, Mapping) else ():
            if value in (None, "") or isinstance(value, list | Mapping):
                raise SurvhouseError(f"Setting {name} needs one value for {key!r}, as in {{{key}: name}}.")
    return Config(
        {name: value for name, value in given.items() if name in sql_names},
        ExportSettings.parse({name: value for name, value in given.items() if name in export_names}),
        out,
        file_names,
    )


def _read(path: Path, dataset: str) -> dict[str, Any]:
    try:
        with path.expanduser().open("rb") as file:
            content = yaml.load(file, _AsWritten) or {}
        if not isinstance(content, dict):
            raise SurvhouseError("Write one `key: value` on each line.")
        if isinstance(content.get("dataset"), dict):
            content = translate(content, dataset)
        if not isinstance(content.get("out") or "", str):
            raise SurvhouseError("The output folder must be one path.")
        if not isinstance(content.get("file_names") or {}, dict):
            raise SurvhouseError("The output files must be a map, such as {scaler: scaler.pkl}.")
        return content
    except (OSError, yaml.YAMLError, SurvhouseError) as error:
        raise SurvhouseError(f"Cannot use the config {path}: {error}") from None
