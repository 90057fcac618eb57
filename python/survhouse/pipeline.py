"""From raw files to tensors in one call."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from survhouse.errors import SurvhouseError
from survhouse.tensors.export import export
from survhouse.tensors.load import Tensors
from survhouse.warehouse.build import build
from survhouse.warehouse.config import gather


def run(
    dataset: str,
    raw: str | Path | None = None,
    out: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    preset: str | None = None,
    config: str | Path | None = None,
    home: str | Path | None = None,
    full_refresh: bool = False,
) -> Tensors:
    """Check the raw files, build the warehouse and export it. `settings` may be SQL's and the export's."""
    chosen = gather(dataset, settings, preset, config)
    out = out or chosen.out
    if not out:
        raise SurvhouseError("Name the folder for the tensors with --out.")
    build(dataset, raw, chosen.sql, home=home, full_refresh=full_refresh)
    return export(dataset, out, chosen.export, home=home, file_names=chosen.file_names)
