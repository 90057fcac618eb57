"""Run `dbt build` for one study of one data set, from any folder."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from survhouse.errors import SurvhouseError
from survhouse.ingest.absent import absent_files
from survhouse.ingest.files import settings_for
from survhouse.outputs import private_folder
from survhouse.settings.config import own_variables, sql_settings, study_of
from survhouse.settings.project import PACKAGE_DIR, declared_by, project_dir, require_no_stray_seeds
from survhouse.warehouse.check import check_files
from survhouse.warehouse.connection import (
    engine_options,
    home_folder,
    open_file,
    warehouse_path,
    write_fault_in,
)
from survhouse.warehouse.raw_store import parsed_files
from survhouse.warehouse.shortcut import Shortcut

ONLY_OUR_STEPS = "Every step was survhouse's own."  # the child prints this
_STAGING_ONLY = ("--select", "+input_*", "+fqn:staging", "raw_files", "--indirect-selection", "cautious")
# No input can break these tests: only a change to survhouse's own SQL could.
_WITHOUT_INVARIANTS = (
    "--exclude",
    "package:survhouse,tag:invariant",
    "package:survhouse,resource_type:unit_test",
)


def build(
    dataset: str,
    raw: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    home: str | Path | None = None,
    full_refresh: bool = False,
    staging_only: bool = False,
) -> Path:
    """Check the raw files, bring the warehouse up to date with them and the settings, and return its path."""
    given = {**(settings or {}), **({"raw_dir": raw} if raw else {})}
    path = warehouse_path(dataset, home)
    chosen = settings_for(dataset, sql_settings(dataset, given))
    check_files(chosen, parsed=_parsed_earlier(path))
    for line in absent_files(chosen):
        print(line)
    require_no_stray_seeds()
    home = private_folder(home_folder(home))
    options = [*(["--full-refresh"] if full_refresh else []), *(_STAGING_ONLY if staging_only else [])]
    shortcut = Shortcut(chosen, own_variables(given, declared_by(dataset)), home)
    models = None if options else shortcut.models_to_build(given)
    if models != []:
        shortcut.forget()
        said = run_dbt(dataset, dataset, given, home, ["--select", *models] if models else options)
        if ONLY_OUR_STEPS in said and not staging_only:
            shortcut.remember()
    return path


def _parsed_earlier(path: Path) -> list[dict[str, Any]]:
    if not path.exists():
        return []
    with open_file(path, engine_options(), read_only=True) as con:
        return parsed_files(con)


def run_dbt(
    dataset: str,
    target: str,
    given: Mapping[str, Any],
    home: Path,
    options: Sequence[str] = (),
    environment: Mapping[str, str] | None = None,
    profiles_dir: str | Path | None = None,
    is_quiet: bool = False,
) -> str:
    require_no_stray_seeds()
    project, study = project_dir(), study_of(dataset, given.get("study"))
    profiles_dir = profiles_dir or (project if (project / "profiles.yml").is_file() else PACKAGE_DIR)
    variables = {"study": study, **own_variables(given, declared_by(dataset))}
    scratch = private_folder(home / ".dbt" / target / study)
    command = [
        *(sys.executable, "-m", f"survhouse.child.{'spark' if target == 'spark' else 'dbt'}_main", "build"),
        *("--target", target, "--project-dir", str(project), "--profiles-dir", str(profiles_dir)),
        *("--target-path", str(scratch), "--log-path", str(scratch), "--log-level", "none"),
        *("--log-level-file", "none", "--no-use-colors", "--no-write-json", "--fail-fast"),
        *("--vars", json.dumps(variables, default=str), *_WITHOUT_INVARIANTS, *options),
    ]
    environment = os.environ | {
        **(environment or {}),
        "SURVHOUSE_HOME": str(home),
        "SURVHOUSE_DATASET": dataset,
        "SURVHOUSE_STUDY": study,
        "SURVHOUSE_SETTINGS": json.dumps(given, default=str),
    }
    # Ctrl-C kills the child. Each step is one transaction, so a build can stop anywhere.
    progress = subprocess.PIPE if is_quiet else None
    dbt = subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, stderr=progress, text=True, errors="replace"
    )
    if dbt.returncode:
        message = dbt.stdout.strip() or f"dbt stopped with status {dbt.returncode}."
        raise SurvhouseError(write_fault_in(message, home) or message)
    return dbt.stdout
