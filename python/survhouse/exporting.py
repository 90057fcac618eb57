"""The whole export: tensors, their figures and a printed summary."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from survhouse.reporting.export_figures import write_export_figures
from survhouse.settings.config import export_settings
from survhouse.settings.export import ExportSettings
from survhouse.tensors.export import write_export
from survhouse.tensors.load import Tensors
from survhouse.tensors.summary import summarise


def export(
    dataset: str,
    out: str | Path,
    settings: Mapping[str, Any] | ExportSettings | None = None,
    *,
    home: str | Path | None = None,
    study: str | None = None,
    file_names: Mapping[str, str] | None = None,
) -> Tensors:
    """Export a built warehouse to the folder `out`, print a summary, and return the arrays.

    `home` is the folder of warehouses. `file_names` renames files, as `output.files` does in SurvBench.
    """

    def add_figures(staged: Tensors) -> None:
        write_export_figures(staged, staged.path / "figures")

    if not isinstance(settings, ExportSettings):
        settings = export_settings(dataset, settings or {})
    tensors = write_export(dataset, out, settings, home, study, file_names or {}, add_figures)
    print(summarise(tensors))
    return tensors
