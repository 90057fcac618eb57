"""The default model against SurvivalBoost on real data: test gain and CPU time, over five splits.

    OMP_NUM_THREADS=1 python benchmarks/models_default.py WORK [SET ...]

Needs the packages `hazardous` and `survival`, and $SURVHOUSE_TEST_DATA. Exports and results stay in WORK.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from hazardous import SurvivalBoost
from model_sets import SEEDS, SPANS, export, gains

import survhouse
import survhouse.models.boosted  # both libraries are imported before the clock starts
from survhouse import metrics
from survhouse.predictions import Predictions


def survival_boost(tensors) -> np.ndarray:
    """Its defaults. It has no early stopping, so it trains on the validation rows too."""

    def features(split):
        return np.where(split.mask[:, 0] > 0, split.x[:, 0], np.nan)

    seen, origin = (tensors.train, tensors.val), tensors.test.origins[0]
    outcomes = {
        "duration": np.concatenate([split.durations for split in seen]) - origin,
        "event": np.concatenate([split.events for split in seen]),
    }
    model = SurvivalBoost(show_progressbar=False, random_state=0)
    model.fit(np.concatenate([features(split) for split in seen]), pd.DataFrame(outcomes))
    times = metrics.score_times(origin, tensors.horizon) - origin
    return model.predict_cumulative_incidence(features(tensors.test), times)[:, 1:]


def compare(name: str, seed: int, work: Path) -> list[dict]:
    folder = export(name, seed, work)
    tensors = survhouse.load(folder)
    start = time.process_time()
    ours = survhouse.train(folder, work / name / f"blend-{seed}")
    middle = time.process_time()
    theirs = survival_boost(tensors)
    seconds = {"our_seconds": middle - start, "peer_seconds": time.process_time() - middle}
    pairs = zip(gains(tensors, Predictions.load(ours).cif), gains(tensors, theirs), strict=True)
    return [
        {"set": name, "cause": cause, "our_gain": our_gain, "peer_gain": peer_gain} | seconds
        for cause, (our_gain, peer_gain) in enumerate(pairs, 1)
    ]


if __name__ == "__main__":
    work = Path(sys.argv[1])
    for name in sys.argv[2:] or SPANS:
        rows = [row for seed in SEEDS for row in compare(name, seed, work)]
        (work / name / "default.json").write_text(json.dumps(rows))
    results = pd.concat(pd.read_json(file) for file in sorted(work.glob("*/default.json")))
    results["difference"] = results.our_gain - results.peer_gain
    grouped = results.groupby(["set", "cause"])
    table = grouped.mean().assign(standard_error=grouped.difference.sem())
    print(table.assign(speedup=table.peer_seconds / table.our_seconds).round(3).to_string())
    print(table.groupby("set")[["our_gain", "peer_gain"]].mean().mean().round(3).to_string())
