"""Translate one of SurvBench's nested configs. Each implies the preset `survbench`."""

from collections.abc import Iterator, Mapping
from typing import Any

from survhouse.errors import SurvhouseError

_SETTINGS = {
    "dataset.base_dir": "raw_dir",
    "dataset.cohort.min_stay_hours": "min_stay_hours",
    "dataset.cohort.max_age": "max_age",
    "preprocessing.num_windows": "num_windows",
    "preprocessing.window_size_hours": "window_size_hours",
    "preprocessing.max_hours": "max_hours",
    "preprocessing.max_horizon_hours": "max_horizon_hours",
    "preprocessing.n_time_bins": "n_time_bins",
    "preprocessing.discretisation_method": "discretisation_method",
    "preprocessing.missingness_threshold": "missingness_threshold",
    "preprocessing.imputation.static": "static_method",
    "preprocessing.imputation.dynamic": "dynamic_method",
    "preprocessing.scaling.method": "scaling_method",
    "splits.train": "train",
    "splits.val": "val",
    "splits.test": "test",
    "splits.seed": "seed",
    "modalities.timeseries": "timeseries",
    "modalities.static": "static",
    "modalities.icd": "icd",
    "modalities.radiology": "radiology",
    "icd_processing.top_n_codes": "top_n_codes",
    "radiology_processing.bert_batch_size": "radiology_batch_size",
    "radiology_processing.bert_max_length": "radiology_max_tokens",
    "output.dir": "out",
    "output.files": "file_names",
    "dataset.files": "files",
}
# Keys that we accept only with their shipped value, since no setting here could honour another.
_FIXED = {
    "preprocessing.event_col": "event",
    "preprocessing.duration_col": "duration",
    "preprocessing.scaling.apply_to": "dynamic",
    "dataset.competing_risks.enabled": "true",
    "splits.split_by": "patient",
    "output.save_format": "numpy",
}
# These change no file that SurvBench writes.
_UNUSED = {"output.prefix", "dataset.competing_risks.outcome_mapping"}
_RAW_TABLES = {
    "eicu": {"vital_periodic": "vitalPeriodic", "vital_aperiodic": "vitalAperiodic"},
    "mimiciv": {
        "timeseries_vitals": "chartevents",
        "timeseries_lab": "labevents",
        "icd_codes": "diagnoses_icd",
        "radiology_embeddings": "radiology",
    },
    "mcmed": {
        "labels": "visits",
        "static": "visits",
        "timeseries_vitals": "numerics",
        "timeseries_lab": "labs",
        "icd_codes": "pmh",
        "radiology_embeddings": "rads",
    },
}


def translate(config: Mapping[str, Any], dataset: str) -> dict[str, Any]:
    """Our flat settings, with `out` and `file_names` for the export."""
    settings: dict[str, Any] = {"preset": "survbench"}
    fixed = _FIXED | {"dataset.name": dataset}
    for key, value in _leaves(config):
        if key in _SETTINGS:
            settings[_SETTINGS[key]] = value
        elif key in fixed and str(value).lower() != fixed[key]:
            raise SurvhouseError(f"{key} is {value!r}, but here it can only be {fixed[key]!r}.")
        elif key not in fixed and key not in _UNUSED:
            raise SurvhouseError(f"Unknown key {key}. Remove it, or check its spelling and indentation.")
    if isinstance(settings.get("files"), Mapping):
        settings["files"] = _files_by_table(settings["files"], _RAW_TABLES.get(dataset, {}))
    return settings


def _files_by_table(files: Mapping[str, Any], tables: Mapping[str, str]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for key, name in files.items():
        table = tables.get(key, key)
        if named.setdefault(table, name) != name:
            raise SurvhouseError(f"dataset.files names two files for {table}. Name the same one in both.")
    return named


def _leaves(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in config.items():
        key = f"{prefix}{name}"
        if isinstance(value, Mapping) and key not in _SETTINGS and key not in _UNUSED:
            yield from _leaves(value, f"{key}.")
        else:
            yield key, value
