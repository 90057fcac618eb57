"""Synthetic outcomes whose true risks are known, as arrays or as an export held in memory."""

from pathlib import Path

import numpy as np

from survhouse.predictions import Predictions
from survhouse.tensors.load import Split, Tensors

HORIZON = 240.0


def simulate(rows, causes=2, seed=0, censoring=1 / 300, whole_hours=False, origin=0.0):
    """Features x, hazards (N, K) that are constant in time, and (durations, events) cut at the horizon."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3))
    hazards = np.exp(x @ np.array([[0.9, -0.5], [0.4, 0.3], [0, 0.3]])) * [1 / 600, 1 / 200]
    hazards = hazards[:, :causes]
    waits = random.exponential(1 / hazards)
    leaving = random.exponential(size=rows) / (censoring * np.exp(0.5 * x[:, 0])) if censoring else np.inf
    durations = origin + np.minimum(waits.min(axis=1), leaving)
    events = np.where(waits.min(axis=1) <= leaving, waits.argmin(axis=1) + 1, 0)
    durations = np.ceil(durations) if whole_hours else durations
    return x, hazards, (np.minimum(durations, HORIZON), np.where(durations > HORIZON, 0, events))


def true_curves(hazards, times, origin=0.0):
    """(N, K, J) cumulative incidence."""
    total = hazards.sum(axis=1)[:, None, None]
    elapsed = (np.asarray(times) - np.reshape(origin, (-1, 1, 1))).clip(0)
    return hazards[:, :, None] / total * -np.expm1(-total * elapsed)


def simulated_export(rows=300, causes=2, landmarks=(24,), seed=0, **options):
    """Tensors with this many stays in each split, two to a patient, and the true risks of them all."""
    splits, hazards = {}, []
    for number, name in enumerate(("train", "val", "test")):
        parts = [simulate(rows, causes, [seed, number, hour], origin=hour, **options) for hour in landmarks]
        x = np.concatenate([part[0] for part in parts]).astype(np.float32)[:, None]
        durations, events = (np.concatenate([part[2][index] for part in parts]) for index in (0, 1))
        stays, hours = (
            np.tile(np.arange(rows), len(landmarks)) + (number + 71) * 10**6,
            np.repeat(landmarks, rows),
        )
        groups = {"sex": np.where(stays % 3, "female", "=1+1"), "hospital": (stays // 2 % 25).astype(str)}
        ids = stays.astype(str), (stays // 2).astype(str)
        splits[name] = Split(x, np.ones_like(x), durations, events, *ids, hours, hours.astype(float), groups)
        hazards += [part[1] for part in parts]
    names = dict(list({1: "death", 2: "discharge"}.items())[:causes])
    settings = {"outcome": "simulated", "landmark_hours": list(landmarks), "max_horizon_hours": HORIZON}
    manifest = {
        "settings": settings | {"require_at_risk": True},
        "features": [],
        "icd_codes": [],
        "embedding": None,
    }
    tensors = Tensors(Path(), manifest, **splits, cuts=np.array([0, HORIZON]), horizon=HORIZON, causes=names)
    stays, hours = (
        np.concatenate([getattr(s, field) for s in splits.values()]) for field in ("stay_ids", "landmarks")
    )
    times = np.arange(6, HORIZON + 1, 6)
    return tensors, Predictions(stays, times, true_curves(np.concatenate(hazards), times, hours), hours)
