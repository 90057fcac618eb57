"""On 50,000 synthetic eICU stays: the share of the true risks' gain that the default model reaches, and
what each baseline costs at 100,000 training rows.

    OMP_NUM_THREADS=1 python benchmarks/models_synthetic.py WORK [MODEL ...]

With models named, it times those instead, on the training rows repeated with a little noise.
"""

import resource
import sys
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import survhouse
from survhouse import metrics
from survhouse.predictions import Predictions, interpolate

STAYS, SEED, LARGE = 50_000, 1, 100_000
SPLITS = (42, 1, 2, 3, 4)  # the default, and four more


def export(work: Path, outcome: str, split: int = SPLITS[0]):
    raw, out = work / "raw", work / f"{outcome}-{split}"
    if not raw.exists():
        survhouse.synth("eicu", raw, STAYS, SEED)
    if not (out / "manifest.json").exists():
        survhouse.run("eicu", raw, out, {"outcome": outcome, "seed": split}, home=work / "warehouse")
    return survhouse.load(out)


def gains(tensors, file: Path) -> np.ndarray:
    rows = survhouse.evaluate(tensors, [file], resamples=0, ignore_unknown_stays=True).tables["metrics"]
    return np.array([row["value"] for row in rows if row["metric"] == "gain"])


def expected_shares(tensors, file: Path, true_file: Path) -> np.ndarray:
    """The share without the luck of the test outcomes, for each cause.

    A model's expected Brier score exceeds that of the true risks by its squared distance from them.
    """
    origin, train = tensors.test.origins[0], tensors.train
    times = metrics.score_times(origin, tensors.horizon)

    def curves(path: Path) -> np.ndarray:
        saved = Predictions.load(path)
        rows = pd.Index(saved.stay_ids).get_indexer(tensors.test.stay_ids)
        return interpolate(saved.times, saved.cif[rows], times, origin)

    true = curves(true_file)
    null = metrics.aalen_johansen((train.durations, train.events), times, causes=len(tensors.causes))
    return 1 - ((curves(file) - true) ** 2).mean(axis=(0, 2)) / ((null - true) ** 2).mean(axis=(0, 2))


def enlarged(tensors):
    rng, train = np.random.default_rng(0), tensors.train
    rows = np.arange(LARGE) % len(train)
    arrays = {name: array[rows] for name, array in vars(train).items() if isinstance(array, np.ndarray)}
    dynamic = np.array([feature["kind"] == "dynamic" for feature in tensors.manifest["features"]])
    arrays["x"] += 0.1 * rng.standard_normal(arrays["x"].shape, np.float32) * arrays["mask"] * dynamic
    return replace(tensors, train=replace(train, **arrays))


if __name__ == "__main__":
    work, models = Path(sys.argv[1]), sys.argv[2:]
    for outcome, split in [] if models else product(["death", "death_or_discharge"], SPLITS):
        tensors = export(work, outcome, split)
        files = survhouse.train(tensors, work / f"blend-{outcome}"), work / f"raw/true_risks/{outcome}.npz"
        ours, true = (gains(tensors, file) for file in files)
        print(f"{outcome}: gain {ours.round(3)} of {true.round(3)}, a share of {(ours / true).round(3)}")
        print(f"{outcome}: an expected share of {expected_shares(tensors, *files).round(3)}")
    for model in models:
        tensors = enlarged(export(work, "death_or_discharge"))
        start = time.process_time()
        survhouse.train(tensors, work / f"large-{model}", model)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{model}: {time.process_time() - start:.1f} CPU s; peak so far {peak:.1f} GB", flush=True)
