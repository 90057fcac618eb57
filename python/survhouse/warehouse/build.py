"""Run `dbt build` for one data set, from any folder."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from survhouse.errors import SurvhouseError
from survhouse.ingest.parse import parsed_files
from survhouse.outputs import private_folder
from survhouse.warehouse.check import check_files
from survhouse.warehouse.connection import connect, home_folder, warehouse_path, write_fault_in
from survhouse.warehouse.project import PROJECT_DIR
from survhouse.warehouse.settings import resolve

NOTABLE_SECONDS = 2
_STAGING_ONLY = ("--select", "+input_*", "+path:models/staging", "--indirect-selection", "cautious")
_FAULT_EVENTS = {"RunResultError", "MainEncounteredError"}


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
    check_files(resolve(dataset, given), parsed=_parsed_earlier(dataset, home))
    options = [*(["--full-refresh"] if full_refresh else []), *(_STAGING_ONLY if staging_only else [])]
    run_dbt("survhouse.warehouse.dbt_main", dataset, given, private_folder(home_folder(home)), options)
    return warehouse_path(dataset, home)


def _parsed_earlier(dataset: str, home: str | Path | None) -> list[dict[str, Any]]:
    if not warehouse_path(dataset, home).exists():
        return []
    with connect(dataset, home, unfinished=True) as con:
        return list(parsed_files(con).values())


def run_dbt(
    module: str,
    target: str,
    given: Mapping[str, Any],
    home: Path,
    options: Sequence[str] = (),
    variables: Mapping[str, str] | None = None,
    profiles_dir: str | Path | None = None,
) -> None:
    """Run `module` as a child process, because dbt holds the warehouse's lock until it exits."""
    scratch = private_folder(home / ".dbt" / target)
    command = [
        *(sys.executable, "-m", module, "build", "--target", target),
        *("--project-dir", str(PROJECT_DIR), "--profiles-dir", str(profiles_dir or PROJECT_DIR)),
        *("--target-path", str(scratch), "--log-path", str(scratch), "--log-level-file", "none"),
        *("--log-format", "json", "--no-use-colors", "--no-write-json", "--fail-fast"),
        *options,
    ]
    environment = os.environ | {
        **(variables or {}),
        "SURVHOUSE_HOME": str(home),
        "SURVHOUSE_SETTINGS": json.dumps(given, default=str),
    }
    faults, stray = [], []
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as dbt, _ended_on_error(dbt):
        for line in dbt.stdout or ():
            if not line.startswith(b"{"):
                stray.append(line.decode(errors="replace"))
                continue
            event = json.loads(line)
            if event["info"]["name"] == "LogModelResult":
                _show_step(event["data"])
            elif event["info"]["name"] in _FAULT_EVENTS:
                faults.append(_without_dbt_frame(event["info"]["msg"]))
    if dbt.returncode:
        # The first fault is the cause: dbt then cancels the other steps, and reports those too.
        message = "\n".join(faults[:1] or stray) or f"dbt stopped with status {dbt.returncode}."
        raise SurvhouseError(write_fault_in(message, home) or message)


@contextmanager
def _ended_on_error(dbt: subprocess.Popen[bytes]) -> Iterator[None]:
    try:
        yield
    except BaseException:
        dbt.kill()  # each step is one transaction, so a build can stop anywhere
        raise


def _show_step(step: dict[str, Any]) -> None:
    name, seconds = step["node_info"]["node_name"], step["execution_time"]
    if step["status"] == "read":
        print(f"Read {name.partition('__')[2]} in {seconds:.1f} s", file=sys.stderr)
    elif seconds > NOTABLE_SECONDS and step["status"] != "error":
        print(f"Built {name} in {seconds:.1f} s", file=sys.stderr)


def _without_dbt_frame(message: str) -> str:
    """Our own errors already name their cause. An engine's keeps the name of the model, but not its SQL."""
    message = re.sub(r"(?ms)^\s*(> in |LINE \d+:|compiled code at).*", "", message)
    message = re.sub(
        r"(?s).*\[USER_RAISED_EXCEPTION\] | SQLSTATE: .*|\n\s+at [\w.$/]+\(.*", "", message
    )  # Spark
    message = re.sub(r"(?m)^\s*(Encountered an error:|\w+ Error)$", "", message)
    message = re.sub(r"\w+ Error in (model raw_|test ).*\n\s*(Invalid Input Error: )?", "", message)
    return "\n".join(line.strip() for line in message.splitlines() if line.strip())
