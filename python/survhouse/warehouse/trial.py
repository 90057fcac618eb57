"""Build small files in a temporary warehouse, to say what a real build would leave out."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from survhouse.ingest.files import identity, raw_tables, settings_for
from survhouse.settings.config import sql_settings
from survhouse.warehouse.build import run_dbt
from survhouse.warehouse.check import WHOLE_CHECK_BYTES
from survhouse.warehouse.connection import connect
from survhouse.warehouse.losses import TABLES, losses


def trial(dataset: str, raw: str | Path | None, settings: Mapping[str, Any]) -> list[str]:
    """Returns lines to print, or raises what would stop the build."""
    given = {**settings, **({"raw_dir": raw} if raw else {})}
    resolved = settings_for(dataset, sql_settings(dataset, given))
    size = sum(identity(table.find())["bytes"] for table in raw_tables(resolved).values() if table.is_read)
    if size > WHOLE_CHECK_BYTES:
        return [
            f"Stays and values were not counted, since the files exceed {WHOLE_CHECK_BYTES / 1e6:.0f} MB. "
            "The build says what it leaves out."
        ]
    with TemporaryDirectory(prefix="survhouse-") as home:
        run_dbt(dataset, dataset, given, Path(home), is_quiet=True)
        with connect(dataset, home, resolved["study"]) as con:
            return losses(*(con.table(name).to_arrow_table().to_pylist() for name in TABLES))
