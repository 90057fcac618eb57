"""Write a warehouse as tensors: fit on training rows, transform every split, check, commit."""

import json
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import write_array_header_1_0
from tqdm import tqdm

from survhouse.outputs import MANIFEST, file_names_in, fingerprints, require_room
from survhouse.overwriting import replacing
from survhouse.tensors import layout, manifest, survbench
from survhouse.tensors.checks import Tally
from survhouse.tensors.fitting import fit
from survhouse.tensors.load import ARRAY_KEYS, SPLITS, Tensors, load, open_arrays
from survhouse.tensors.preprocessing import FILE_NAME, Preprocessing
from survhouse.tensors.rows import Rows, open_rows
from survhouse.tensors.settings import ExportSettings
from survhouse.tensors.summary import summarise
from survhouse.tensors.transform import Transform, embedded_reports
from survhouse.warehouse.connection import connect, read_settings

_USUAL_EMBEDDING_WIDTH = 768


def export(
    dataset: str,
    out: str | Path,
    settings: Mapping[str, Any] | ExportSettings | None = None,
    *,
    home: str | Path | None = None,
    file_names: Mapping[str, str] | None = None,
) -> Tensors:
    """Export a built warehouse to the folder `out`, print a summary, and return the arrays.

    `home` is the folder of warehouses. `file_names` renames files, as `output.files` does in SurvBench.
    """
    with connect(dataset, home) as con:
        built_with = read_settings(con)
        names = layout.resolve_names(dataset, built_with, file_names or {})
        if not isinstance(settings, ExportSettings):
            settings = ExportSettings.parse(settings, sql_names=built_with)
        with (
            replacing(out, [*names.values(), FILE_NAME], layout.earlier_files) as stage,
            open_rows(con, folder=stage.parent) as rows,
        ):
            _write(dataset, rows, settings, home, _Files(stage, names))
    tensors = load(out)
    print(summarise(tensors))
    return tensors


class _Files:
    """Gives each key its path in the scratch folder, and remembers which were used."""

    def __init__(self, stage: Path, names: dict[str, str]) -> None:
        self.stage, self._names = stage, names
        self.used: dict[str, str] = {}

    def __getitem__(self, key: str) -> Path:
        self.used[key] = self._names[key]
        path = self.stage / self._names[key]
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def _write(
    dataset: str, rows: Rows, settings: ExportSettings, home: str | Path | None, files: _Files
) -> None:
    from survhouse.reporting.export_figures import write_export_figures  # matplotlib is slow to import

    fitted, dropped = fit(rows, settings)
    labels = {split: rows.labels(split) for split in SPLITS}
    require_room(files.stage.parent, _size_in_bytes(rows, fitted, labels))
    with embedded_reports(rows, settings, home, wanted=True) as reports:
        fitted = replace(fitted, embedding=reports.embedding if reports else None)
        transform = Transform(fitted, rows, reports)
        tallies = {split: _write_features(rows, fitted, transform, split, files) for split in SPLITS}
    _write_labels(labels, files)
    fitted.save(files.stage / FILE_NAME)
    np.save(files["cuts"], fitted.cuts)
    np.save(files["out_features"], np.int64(len(fitted.cuts)))
    np.save(files["n_events"], np.int64(len(rows.causes)))
    for key, content in survbench.pickles(fitted, labels, tallies["train"].observed).items():
        files[key].write_bytes(content)

    description = manifest.describe(dataset, rows, fitted, dropped, labels, tallies)
    description["file_names"] = files.used
    write_export_figures(open_arrays(files.stage, description), files.stage / "figures")
    description["files"] = fingerprints(files.stage, file_names_in(files.stage))
    (files.stage / MANIFEST).write_text(json.dumps(description, indent=1) + "\n", encoding="utf-8")


def _size_in_bytes(rows: Rows, fitted: Preprocessing, labels: dict[str, dict[str, Any]]) -> int:
    per_row = 2 * rows.n_windows * len(fitted.columns) + len(fitted.icd_codes or [])
    if rows.settings["radiology"]:
        per_row += 2 * _USUAL_EMBEDDING_WIDTH + 1
    arrays = [
        array
        for split in labels.values()
        for array in (*split.values(), *split["groups"].values())
        if isinstance(array, np.ndarray)
    ]
    return 4 * per_row * sum(map(rows.count, SPLITS)) + sum(array.nbytes for array in arrays)


def _write_features(
    rows: Rows, fitted: Preprocessing, transform: Transform, split: str, files: _Files
) -> Tally:
    """Stream one split to .npy files, a piece at a time."""
    tally = Tally(split, fitted.columns, transform.shapes)
    with ExitStack() as stack:
        streams = {}
        for name, shape in transform.shapes.items():
            streams[name] = stack.enter_context(files[ARRAY_KEYS[name].format(s=split)].open("wb"))
            header = {"descr": "<f4", "fortran_order": False, "shape": (rows.count(split), *shape)}
            write_array_header_1_0(streams[name], header)
        for piece in tqdm(rows.pieces_of(split), f"Writing {split}", unit=" pieces", delay=2, disable=None):
            arrays = transform(piece)
            tally.add(arrays, piece.n_rows)
            for name, stream in streams.items():
                stream.write(arrays[name].ravel().data)
    if split == "train":
        tally.check_scaling()
    if "rad" in streams:  # SurvBench's paper and its code name this file differently
        shutil.copyfile(files[f"x_{split}_rad"], files[f"x_{split}_radiology"])
    return tally


def _write_labels(labels: dict[str, dict[str, Any]], files: _Files) -> None:
    known = [name for name, values in labels["train"]["groups"].items() if values.any()]
    for split, arrays in labels.items():
        for name in sorted(arrays.keys() & ARRAY_KEYS.keys()):
            np.save(files[ARRAY_KEYS[name].format(s=split)], arrays[name])
        groups = np.empty(len(arrays["events"]), [(name, arrays["groups"][name].dtype) for name in known])
        for name in known:
            groups[name] = arrays["groups"][name]
        np.save(files[f"groups_{split}"], groups)
