"""Where the dbt project lives, and what it declares about each data set."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from survhouse.errors import SurvhouseError

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the project inside the package; a clone has it at the root.
PROJECT_DIR = _PACKAGE / "dbt" if (_PACKAGE / "dbt").is_dir() else _PACKAGE.parents[1]


def datasets() -> list[str]:
    return sorted(path.parent.name for path in PROJECT_DIR.glob("models/staging/*/sources.yml"))


def model_names(*folders: str) -> list[str]:
    return sorted(path.stem for folder in folders for path in PROJECT_DIR.glob(f"models/{folder}/*.sql"))


@cache
def project_rules() -> dict[str, Any]:
    """The settings that every data set has."""
    project = yaml.safe_load((PROJECT_DIR / "dbt_project.yml").read_text(encoding="utf-8"))
    return project["vars"]["survhouse_settings"]


@cache
def source_of(dataset: str) -> dict[str, Any]:
    """The data set's entry in its sources.yml: its files, their columns and its own defaults."""
    if dataset not in datasets():
        raise SurvhouseError(f"Unknown data set {dataset!r}. Choose one of: {', '.join(datasets())}.")
    text = (PROJECT_DIR / "models/staging" / dataset / "sources.yml").read_text(encoding="utf-8")
    return yaml.safe_load(text)["sources"][0]
