"""What can be learned from the folders of release 0.1.0, which recorded neither their files nor their task.

The names here are that release's, so they stay as they are when today's change.
"""

import csv
import json
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

_COPYING_SECONDS = 2  # a copied folder's files get new times, in any order
_INPUT_TABLES = ("attributes", "diagnoses", "events", "measurements", "outcomes", "reports", "stays")
_SCORE_TABLES = {
    **dict.fromkeys(
        [
            "metrics",
            "over_time",
            "calibration",
            "d_calibration",
            "decision_curves",
            "subgroups",
            "dependence",
        ],
        "model,landmark,cause,metric,time,",
    ),
    **dict.fromkeys(
        ["differences", "subgroup_differences", "dependence_differences"], "model,reference,landmark,cause,"
    ),
    "outcomes": "landmark,cause,name,rows,events",
    "censoring": "landmark,censoring_model,rows,",
    "notes": "table,model,landmark,cause,metric,",
}


def files_of(out: Path, writer: str) -> set[str]:
    """The files that have the names and form of this command's, and are no newer than its run."""
    command, _, page = writer.partition(" ")
    finders = {"train": _run, "predict": _predicted, "evaluate": _scores, "sweep": _sweep, "inputs": _layer}
    files = _report(out / page) if command == "report" else finders.get(command, lambda _: [])(out)
    times = {file: file.stat().st_mtime for file in files if file.is_file()}
    if len(times) < 2:
        return set()
    # The last file followed the others at once, so whichever is much later has been edited.
    finished = min(times[files[-1]], max(times.get(file, 0) for file in files[:-1])) + _COPYING_SECONDS
    found = (file for file, time in times.items() if time <= finished)
    return {file.relative_to(out).as_posix() for file in found}


def task_beside(predictions: Path) -> dict[str, Any]:
    """The task of predictions that `train` wrote, from the model beside them. Empty for any other file."""
    folder = predictions.parent
    if predictions not in _run(folder):
        return {}
    layout = _json(folder / "model/model.json")["layout"]
    task = _json(folder / "model/preprocessing.json")["task"]
    return {name: task[name] for name in ("outcome", "causes", "max_horizon_hours")} | {
        "landmark_hours": layout["landmarks"],
        "require_at_risk": layout["require_at_risk"],
    }


# Each of these lists a command's files with the one that it wrote last at the end, or none.


def _run(out: Path) -> list[Path]:
    model, arrays, preprocessing = (
        out / "model" / name for name in ("model.json", "arrays.npz", "preprocessing.json")
    )
    if not (_has_keys(model, "survhouse", "layout", "task") and _has_keys(preprocessing, "columns", "task")):
        return []
    return [*_predictions(out), model, arrays, preprocessing]


def _predicted(out: Path) -> list[Path]:
    absent = out / "absent_features.json"
    return [*_predictions(out), absent] if _predictions(out) and isinstance(_json(absent), list) else []


def _scores(out: Path) -> list[Path]:
    if not _has_keys(out / "scores.json", "format_version", "bootstrap_by", "models"):
        return []
    tables = {out / f"{name}.csv": header for name, header in _SCORE_TABLES.items()}
    return [*(file for file, header in tables.items() if _is_table(file, header)), out / "scores.json"]


def _sweep(out: Path) -> list[Path]:
    if not _has_keys(out / "summary.json", "spread_across_losses", "cost_of_concordance"):
        return []
    grid = [out / "sweep.csv"] if _is_table(out / "sweep.csv", "loss,backbone,selected_by,") else []
    return [*(file for winner in out.glob("*-by-*") for file in _run(winner)), *grid, out / "summary.json"]


def _layer(out: Path) -> list[Path]:
    origin = out / "input_origin.parquet"
    return [*(out / f"input_{name}.parquet" for name in _INPUT_TABLES), origin] if origin.is_file() else []


def _report(page: Path) -> list[Path]:
    contents = page.with_name(f"{page.stem}_files") / "contents.txt"
    if not contents.is_file() or "settings.tex" not in (
        names := contents.read_text(errors="replace").split()
    ):
        return []
    is_ours = page.is_file() and b" cohort report</title>" in page.read_bytes()
    return [*([page] if is_ours else []), *(contents.parent / Path(name).name for name in names), contents]


def _predictions(out: Path) -> list[Path]:
    try:
        with ZipFile(out / "predictions.npz") as file:
            return [out / "predictions.npz"] if "format_version.npy" in file.namelist() else []
    except (OSError, BadZipFile):
        return []


def _is_table(path: Path, header: str) -> bool:
    if not path.is_file():
        return False
    text = path.read_bytes().decode(errors="replace")
    if not (text.startswith(header) and text.endswith("\r\n")):
        return False
    return len({len(row) for row in csv.reader(text.splitlines(keepends=True))}) == 1


def _has_keys(path: Path, *keys: str) -> bool:
    content = _json(path)
    return isinstance(content, dict) and content.keys() >= set(keys)


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
