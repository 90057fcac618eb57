"""Which dbt project a command builds: survhouse's own, or a study that has it as a package."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from survhouse.errors import SurvhouseError
from survhouse.settings.concepts import Seeds
from survhouse.settings.study import MAIN_STUDY

_PYTHON = Path(__file__).resolve().parents[1]
# A wheel carries the project inside the package; a clone has it at the root.
PACKAGE_DIR = _PYTHON / "dbt" if (_PYTHON / "dbt").is_dir() else _PYTHON.parents[1]
PACKAGE_LINK = "dbt_packages/survhouse"
STUDY_FILE = "study.yml"


def project_dir() -> Path:
    """The clone or study that holds the current folder, as dbt finds it; else the installed project."""
    for folder in (_here(), *_here().parents):
        if project_file(folder).get("profile") == "survhouse" or (folder / PACKAGE_LINK).is_dir():
            return folder
    return PACKAGE_DIR


def project_file(folder: Path) -> dict[str, Any]:
    path = folder / "dbt_project.yml"
    return _read(path, path.stat().st_mtime_ns) if path.is_file() else {}


def study_dir() -> Path | None:
    folder = project_dir()
    return None if project_file(folder).get("name") == "survhouse" else folder


def link_package(study: Path | None = None) -> None:
    """Keep a study's package pointing at the survhouse that is running, on whichever machine."""
    if not (study := study or study_dir()):
        return
    link = study / PACKAGE_LINK
    if link.resolve() != PACKAGE_DIR and (link.is_symlink() or not link.exists()):
        link.parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(PACKAGE_DIR, target_is_directory=True)


def require_no_stray_seeds() -> None:
    stray = [
        seed.name for seed in PACKAGE_DIR.glob("seeds/*.csv") if (_here() / "seeds" / seed.name).is_file()
    ]
    if stray and project_dir() != _here():
        raise SurvhouseError(
            f"seeds/{min(stray)} would not be used, because this folder is not a study. "
            "Make it one with `survhouse init .`, or run from another folder."
        )


def usual_study() -> str:
    """The study that the project's profile builds unless told another."""
    return project_file(study)["name"] if (study := study_dir()) else MAIN_STUDY


def is_own_variable(name: str) -> bool:
    """Whether the project's SQL or YAML reads this dbt variable."""
    use = re.compile(rf"""\bvar\(\s*['"]{re.escape(str(name))}['"]""")
    patterns = [
        "*.yml",
        *(f"{folder}/**/*.[sy][qam]*l" for folder in ("models", "macros", "tests", "snapshots", "analyses")),
    ]
    roots = {project_dir(), PACKAGE_DIR, *project_dir().glob("dbt_packages/*")}
    files = (file for root in roots for pattern in patterns for file in root.glob(pattern))
    return any(use.search(file.read_text(encoding="utf-8", errors="replace")) for file in files)


def sources_files() -> dict[str, Path]:
    """By data set."""
    roots = (PACKAGE_DIR, project_dir())
    return {path.parent.name: path for root in roots for path in root.glob("models/staging/*/sources.yml")}


def source_of(dataset: str) -> dict[str, Any]:
    """The data set's entry in its sources.yml: its files, their columns and its own settings."""
    files = sources_files()
    if dataset not in files:
        raise SurvhouseError(f"Unknown data set {dataset!r}. Choose one of: {', '.join(sorted(files))}.")
    return _read(files[dataset], files[dataset].stat().st_mtime_ns)["sources"][0]


def declared_by(dataset: str) -> dict[str, Any]:
    return source_of(dataset).get("config", {}).get("meta", {})


def seeds() -> Seeds:
    return Seeds([PACKAGE_DIR, project_dir()])


def model_names(*folders: str) -> list[str]:
    return sorted(path.stem for folder in folders for path in PACKAGE_DIR.glob(f"models/{folder}/*.sql"))


def _here() -> Path:
    return Path(os.environ.get("SURVHOUSE_PROJECT") or ".").resolve()


@cache
def _read(path: Path, version: int) -> dict[str, Any]:
    try:
        return yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise SurvhouseError(f"{path} is not valid YAML. Correct it: {error}") from None
