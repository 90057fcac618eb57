"""Build everything after staging on Spark."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from survhouse.errors import SurvhouseError, require_extra
from survhouse.outputs import finish_commit, private_folder
from survhouse.spark.layer import write_layer
from survhouse.warehouse.build import build, run_dbt
from survhouse.warehouse.connection import connect, home_folder


def build_on_spark(
    dataset: str,
    raw: str | Path | None,
    settings: Mapping[str, Any],
    *,
    inputs: str | Path | None = None,
    profiles_dir: str | Path | None = None,
    home: str | Path | None = None,
    full_refresh: bool = False,
) -> None:
    """Start from the ready layer `inputs`, or stage `raw` in DuckDB. Results end in the warehouse."""
    if raw and inputs:
        raise SurvhouseError("Give --raw or --inputs, not both: an input layer is already staged.")
    require_extra("spark", "pyspark", "dbt.adapters.spark")
    if not (profiles_dir or os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise SurvhouseError(
            "Spark needs Java 17. Install it with `apt install openjdk-17-jre-headless` "
            "or `conda install -c conda-forge openjdk=17`, or set JAVA_HOME."
        )
    home = private_folder(home_folder(home))
    given = {**settings, **({"raw_dir": raw} if raw else {})}
    if not inputs:
        build(dataset, None, given, home=home, full_refresh=full_refresh, staging_only=True)
        with connect(dataset, home, given.get("study")) as con:
            inputs = write_layer(con, private_folder(home / "spark") / f"{dataset}_inputs")
    environment = {"SURVHOUSE_INPUTS": _place(str(inputs))}
    print("Building on Spark", file=sys.stderr)
    run_dbt(dataset, "spark", given, home, [], environment, profiles_dir)


def _place(inputs: str) -> str:
    """A local folder by its full path. A URL or a catalog's schema is for Spark to find."""
    folder = Path(inputs).expanduser()
    if not folder.is_dir():
        return inputs
    finish_commit(folder)
    return str(folder.resolve())
