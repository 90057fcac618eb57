"""The small files that programs written for SurvBench expect. survhouse never reads its pickles back."""

import pickle
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from survhouse.tensors.preprocessing import Preprocessing

_PROTOCOL = 3  # fixed, so that the bytes do not change with Python's default


def pickles(
    fitted: Preprocessing, labels: dict[str, dict[str, Any]], observed: np.ndarray
) -> dict[str, bytes]:
    """Each pickle's key and bytes. `observed` counts each column's observed training cells."""
    contents = {
        **{f"y_{split}": (labels[split]["durations"], labels[split]["events"]) for split in ("train", "val")},
        "feature_names": _feature_names(fitted),
        "modality_info": _modality_info(fitted),
        "scaler": _scaler(fitted, observed),
    }
    return {key: pickle.dumps(content, _PROTOCOL) for key, content in contents.items()}


def _feature_names(fitted: Preprocessing) -> dict[str, Any]:
    names = [column.name for column in fitted.columns]
    n_dynamic = len(fitted.columns_of("dynamic"))
    return {
        "dynamic_names": names[:n_dynamic],
        "static_names": names[n_dynamic:],
        "all_names": names,
        "dynamic_indices": list(range(n_dynamic)),
        "static_indices": list(range(n_dynamic, len(names))),
        "num_dynamic": n_dynamic,
        "num_static": len(names) - n_dynamic,
        "num_total": len(names),
    }


def _modality_info(fitted: Preprocessing) -> dict[str, Any]:
    active = {
        "timeseries": bool(fitted.columns_of("dynamic")),
        "static": any(column.kind != "dynamic" for column in fitted.columns),
        "icd": fitted.icd_codes is not None,
        "radiology": fitted.embedding is not None,
    }
    n_events = len(fitted.task["causes"])
    return {
        "active_modalities": [name for name, is_on in active.items() if is_on],
        "competing_risks": n_events > 1,
        "n_events": n_events,
    }


def _scaler(fitted: Preprocessing, observed: np.ndarray) -> StandardScaler:
    """One scaler for all columns, which leaves alone those that the export does not scale."""
    scaler = StandardScaler()
    scaler.mean_ = np.array([column.mean for column in fitted.columns])
    scaler.scale_ = np.array([column.scale for column in fitted.columns])
    scaler.var_ = scaler.scale_**2
    scaler.n_features_in_, scaler.n_samples_seen_ = len(fitted.columns), observed.astype(np.int64)
    return scaler
