"""Write a warehouse as tensors: fit on training rows, transform every split, check, commit."""

import json
import shutil
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import write_array_header_1_0
from tqdm import tqdm

from survhouse.outputs import MANIFEST, file_names_in, fingerprints, require_room
from survhouse.overwriting import replacing
from survhouse.settings.export import ExportSettings
from survhouse.tensors import layout, manifest, survbench
from survhouse.tensors.checks import Tally
from survhouse.tensors.fitting import fit
from survhouse.tensors.load import ARRAY_KEYS, SPLITS, Tensors, load, open_arrays
from survhouse.tensors.preprocessing import FILE_NAME, Preprocessing, embedded_reports
from survhouse.tensors.reader import WarehouseReader, read_warehouse
from survhouse.tensors.transform import Transform

_USUAL_EMBEDDING_WIDTH = 768


def write_export(
    dataset: str,
    out: str | Path,
    settings: ExportSettings,
    home: str | Path | None,
    study: str | None,
    file_names: Mapping[str, str],
    add_files: Callable[[Tensors], None],
) -> Tensors:
    """Write the folder `out`. What `add_files` puts beside the staged tensors is committed with them."""
    with read_warehouse(dataset, home, study, scratch=Path(out).expanduser()) as reader:
        names = layout.resolve_names(dataset, reader.settings, file_names)
        with replacing(out, [*names.values(), FILE_NAME], layout.earlier_files) as stage:
            description = _write(dataset, reader, settings, _Files(stage, names))
            add_files(open_arrays(stage, description))
            description["files"] = fingerprints(stage, file_names_in(stage))
            (stage / MANIFEST).write_text(json.dumps(description, indent=1) + "\n", encoding="utf-8")
    return load(out)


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


def _write(dataset: str, reader: WarehouseReader, settings: ExportSettings, files: _Files) -> dict[str, Any]:
    """Write the arrays and pickles, and return the manifest, less its fingerprints."""
    fitted, dropped = fit(reader, settings)
    labels = {split: reader.labels(split) for split in SPLITS}
    require_room(files.stage.parent, reader.scratch_bytes + _size_in_bytes(reader, fitted, labels))
    with embedded_reports(reader, settings) as reports:
        fitted = replace(fitted, embedding=reports.embedding if reports else None)
        transform = fitted.transform(reader, reports)
        tallies = {split: _write_features(reader, fitted, transform, split, files) for split in SPLITS}
    _write_labels(labels, files)
    fitted.save(files.stage / FILE_NAME)
    np.save(files["cuts"], fitted.cuts)
    np.save(files["out_features"], np.int64(len(fitted.cuts)))
    np.save(files["n_events"], np.int64(len(reader.causes)))
    for key, content in survbench.pickles(fitted, labels, tallies["train"].observed).items():
        files[key].write_bytes(content)

    return manifest.describe(dataset, reader, fitted, dropped, labels, tallies) | {"file_names": files.used}


def _size_in_bytes(reader: WarehouseReader, fitted: Preprocessing, labels: dict[str, dict[str, Any]]) -> int:
    per_row = 2 * reader.n_windows * len(fitted.columns) + len(fitted.icd_codes or [])
    if reader.settings["radiology"]:
        per_row += 2 * _USUAL_EMBEDDING_WIDTH + 1
    arrays = [
        array
        for split in labels.values()
        for array in (*split.values(), *split["groups"].values())
        if isinstance(array, np.ndarray)
    ]
    return 4 * per_row * sum(map(len, reader.rows.values())) + sum(array.nbytes for array in arrays)


def _write_features(
    reader: WarehouseReader, fitted: Preprocessing, transform: Transform, split: str, files: _Files
) -> Tally:
    """Stream one split to .npy files, a piece at a time."""
    tally, n_rows = Tally(split, fitted.columns, transform.shapes), len(reader.rows[split])
    with ExitStack() as stack:
        streams = {}
        for name, shape in transform.shapes.items():
            streams[name] = stack.enter_context(files[ARRAY_KEYS[name].format(s=split)].open("wb"))
            header = {"descr": "<f4", "fortran_order": False, "shape": (n_rows, *shape)}
            write_array_header_1_0(streams[name], header)
        bar = stack.enter_context(
            tqdm(desc=f"Writing {split}", total=n_rows, unit=" rows", delay=2, disable=None)
        )
        for arrays in transform.pieces(split):
            tally.add(arrays)
            bar.update(len(arrays["x"]))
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
