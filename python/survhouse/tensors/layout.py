"""The names of an export's files, and which files in a folder are ours to replace."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path, PurePosixPath
from typing import Any

from survhouse.errors import SurvhouseError
from survhouse.outputs import MANIFEST
from survhouse.overwriting import unchanged
from survhouse.tensors.load import ARRAY_KEYS, SPLITS, read_manifest
from survhouse.tensors.preprocessing import FILE_NAME

# Keys are those of `output.files` in SurvBench's configs. {d} is the data set and {s} the split.
_DEFAULT_NAMES = {
    ARRAY_KEYS["x"]: "x_{s}_{d}.npy",
    ARRAY_KEYS["mask"]: "x_{s}_{d}_mask.npy",
    ARRAY_KEYS["icd"]: "x_{s}_icd.npy",
    ARRAY_KEYS["rad"]: "x_{s}_rad.npy",
    ARRAY_KEYS["rad_mask"]: "x_{s}_rad_mask.npy",
    ARRAY_KEYS["durations"]: "durations_{s}_{d}.npy",
    ARRAY_KEYS["events"]: "events_{s}_{d}.npy",
    ARRAY_KEYS["stay_ids"]: "stay_ids_{s}.npy",
    ARRAY_KEYS["patient_ids"]: "patient_ids_{s}.npy",
    ARRAY_KEYS["landmarks"]: "landmarks_{s}.npy",
    "groups_{s}": "groups_{s}.npy",
    "x_{s}_radiology": "x_{s}_radiology.npy",
    "y_train": "y_train_surv_{d}.p",
    "y_val": "y_val_surv_{d}.p",
    "cuts": "cuts_{d}.npy",
    "out_features": "out_features_{d}.npy",
    "n_events": "n_events_{d}.npy",
    "feature_names": "feature_names.pkl",
    "scaler": "scaler.pkl",
    "modality_info": "modality_info.pkl",
}


def resolve_names(dataset: str, settings: Mapping[str, Any], chosen: Mapping[str, str]) -> dict[str, str]:
    """Each file's key and its path within the export, with the user's choices checked and applied."""
    names = {
        key.format(s=split): name.format(s=split, d=dataset)
        for key, name in _DEFAULT_NAMES.items()
        for split in SPLITS
    }
    for key, name in chosen.items():
        if key not in names:
            close = get_close_matches(str(key), names, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(names)}."
            raise SurvhouseError(f"Unknown output file {key!r}. {hint}")
        if not _stays_inside(name):
            raise SurvhouseError(
                f"The output file {key} must have a plain name inside the output folder, not {name!r}."
            )
        # numpy adds this suffix when SurvBench saves an array.
        suffix = ".npy" if names[key].endswith(".npy") and not name.endswith(".npy") else ""
        names[key] = PurePosixPath(name + suffix).as_posix()
    for split in SPLITS:
        if f"{split}_mask" not in chosen:  # as in SurvBench, a mask's name follows its tensor's
            names[f"{split}_mask"] = names[f"x_{split}"].removesuffix(".npy") + "_mask.npy"
    _require_distinct(names)
    unused = [part for part, switch in {"_icd": "icd", "_rad": "radiology"}.items() if not settings[switch]]
    return {key: name for key, name in names.items() if not any(part in key for part in unused)}


def earlier_files(out: Path) -> set[str]:
    """The files of an earlier export that are still as we wrote them."""
    if not (out / MANIFEST).exists():
        return set()
    try:
        written = read_manifest(out)["files"]
    except SurvhouseError as error:
        raise SurvhouseError(f"Cannot replace the export in {out}; choose another folder. {error}") from None
    return {MANIFEST, *unchanged(out, written)}


def _stays_inside(name: object) -> bool:
    if not isinstance(name, str) or not name.isprintable() or "\\" in name or ":" in name:
        return False
    path = PurePosixPath(name)
    return bool(path.parts) and not path.is_absolute() and not any(part[0] == "." for part in path.parts)


def _require_distinct(names: dict[str, str]) -> None:
    owners = {MANIFEST: "the manifest", FILE_NAME: "the preprocessing"}
    for key, name in names.items():
        if owners.setdefault(name.casefold(), key) != key:  # many disks ignore case
            raise SurvhouseError(
                f"{key} and {owners[name.casefold()]} share the file name {name}. Rename one."
            )
