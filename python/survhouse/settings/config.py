"""Gather settings from a study's files, a config file and the command line, and give each to its owner."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from survhouse.errors import SurvhouseError
from survhouse.settings.declared import require_known
from survhouse.settings.export import ExportSettings
from survhouse.settings.project import (
    STUDY_FILE,
    declared_by,
    is_own_variable,
    project_dir,
    project_file,
    study_dir,
    usual_study,
)
from survhouse.settings.study import StudySettings, checked_study
from survhouse.settings.survbench_config import translate

_FOLDERS = ("raw_dir", "radiology_dir", "out")


@dataclass(frozen=True)
class Config:
    sql: dict[str, Any]  # as given, with the dbt variables of the user's own models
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
    """`settings` win over the config file, which wins over the project's own files and then the preset."""
    given = _read(Path(config), dataset) if config else {}
    given |= ({"preset": preset} if preset else {}) | dict(settings or {})
    every = project_settings(dataset) | given
    for name, entries in every.items():
        for key, value in entries.items() if isinstance(entries, Mapping) else ():
            if value in (None, "") or isinstance(value, list | Mapping):
                raise SurvhouseError(f"Setting {name} needs one value for {key!r}, as in {{{key}: name}}.")
    sql = {name: value for name, value in given.items() if not is_for_export(name)}
    own_variables(sql, declared_by(dataset))
    export = {name: value for name, value in given.items() if name in ExportSettings.model_fields}
    return Config(sql, export_settings(dataset, export), every.get("out"), every.get("file_names"))


def export_settings(dataset: str, given: Mapping[str, Any]) -> ExportSettings:
    """What is given to the export alone, over a study's own files."""
    sql_names = setting_names(declared_by(dataset))
    if misplaced := [name for name in given if name in sql_names]:
        raise SurvhouseError(
            f"{misplaced[0]} is a setting of the warehouse, so the export cannot change it. Build again with "
            f"`survhouse run --set {misplaced[0]}=...` or `dbt build --vars`, or choose a study with --study."
        )
    require_known(given, [*ExportSettings.model_fields, *sql_names])
    every = project_settings(dataset) | dict(given)
    return ExportSettings.parse({name: every[name] for name in every if name in ExportSettings.model_fields})


def sql_settings(dataset: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """What SQL's settings are resolved from: the project's files, and then what is given."""
    own = own_variables(given, declared_by(dataset))
    in_files = {name: value for name, value in project_settings(dataset).items() if not is_for_export(name)}
    return in_files | {name: value for name, value in given.items() if name not in own}


def project_settings(dataset: str) -> dict[str, Any]:
    """What a study's study.yml sets, over any settings among the `vars` of dbt_project.yml."""
    variables = project_file(project_dir()).get("vars") or {}
    variables = variables | (variables.get("survhouse") or {})
    names = setting_names(declared_by(dataset))
    settings = {
        name: value
        for name, value in variables.items()
        if name in names or (get_close_matches(name, names, cutoff=0.8) and not is_own_variable(name))
    }
    if (study := study_dir()) and (study / STUDY_FILE).is_file():
        settings |= _read(study / STUDY_FILE, dataset)
    require_known(
        [name for name in settings if not is_for_export(name)], [*names, *ExportSettings.model_fields]
    )
    return with_full_paths(settings, project_dir())


def study_of(dataset: str, study: str | None = None) -> str:
    """The study that is named, or else the project's."""
    return checked_study(
        str(study or (study_dir() and project_settings(dataset).get("study")) or usual_study())
    )


def own_variables(given: Mapping[str, Any], declared: Mapping[str, Any]) -> dict[str, Any]:
    """What is for the user's own models. A name that is neither that nor a setting is a mistake."""
    names = setting_names(declared)
    own = {name: value for name, value in given.items() if name not in names and is_own_variable(name)}
    unknown = [name for name in given if name not in names and name not in own]
    if misplaced := [name for name in unknown if name in ExportSettings.model_fields]:
        raise SurvhouseError(
            f"Setting {misplaced[0]} is learned from training rows, after the build. "
            "Give it to `survhouse run --set` or `python -m export_tensors --set`."
        )
    require_known(unknown, [*names, *ExportSettings.model_fields])
    return own


def setting_names(declared: Mapping[str, Any]) -> list[str]:
    return [*{**StudySettings.model_fields, **declared.get("settings", {})}]


def is_for_export(name: str) -> bool:
    return name in {*ExportSettings.model_fields, "out", "file_names"}


def with_full_paths(settings: Mapping[str, Any], base: Path) -> dict[str, Any]:
    """So that stored settings name the same folders from anywhere."""
    is_folder = {name for name in _FOLDERS if str(settings.get(name)).lower() not in ("", "none", "null")}
    return {**settings, **{name: str(base / Path(str(settings[name])).expanduser()) for name in is_folder}}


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
