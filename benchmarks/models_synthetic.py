"""On 50,000 synthetic eICU stays: the share of the true risks' gain that the default model reaches, and
what each baseline costs at 100,000 training rows.

    python benchmarks/models_synthetic.py WORK [MODEL ...]

With models named, it times those instead, on the training rows repeated with a little noise.
"""

import resource
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import survhouse

STAYS, SEED, LARGE = 50_000, 1, 100_000


def export(work: Path, outcome: str):
    raw, out = work / "raw", work / outcome
    if not raw.exists():
        survhouse.synth("eicu", raw, STAYS, SEED)
    if not (out / "manifest.json").exists():
        survhouse.run("eicu", raw, out, {"outcome": outcome}, home=work / "warehouse")
    return survhouse.load(out)


def gains(tensors, file: Path) -> np.ndarray:
    rows = survhouse.evaluate(tensors, [file], resamples=0, ignore_unknown_stays=True).tables["metrics"]
    return np.array([row["value"] for row in rows if row["metric"] == "gain"])


def enlarged(tensors):
    rng, train = np.random.default_rng(0), tensors.train
    rows = np.arange(LARGE) % len(train)
    arrays = {name: array[rows] for name, array in vars(train).items() if isinstance(array, np.ndarray)}
    dynamic = np.array([feature["kind"] == "dynamic" for feature in tensors.manifest["features"]])
    arrays["x"] += 0.1 * rng.standard_normal(arrays["x"].shape, np.float32) * arrays["mask"] * dynamic
    return replace(tensors, train=replace(train, **arrays))


if __name__ == "__main__":
    work, models = Path(sys.argv[1]), sys.argv[2:]
    for outcome in [] if models else ["death", "death_or_discharge"]:
        tensors = export(work, outcome)
        ours = gains(tensors, survhouse.train(tensors, work / f"blend-{outcome}"))
        true = gains(tensors, work / "raw" / "true_risks" / f"{outcome}.npz")
        print(f"{outcome}: gain {ours.round(3)} of {true.round(3)}, a share of {(ours / true).round(3)}")
    for model in models:
        tensors = enlarged(export(work, "death_or_discharge"))
        start = time.perf_counter()
        survhouse.train(tensors, work / f"large-{model}", model)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{model}: {time.perf_counter() - start:.1f} s; peak so far {peak:.1f} GB", flush=True)
