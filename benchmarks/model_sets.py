"""The real data sets of the model benchmarks, exported through the `custom` target.

`support2` is read from $SURVHOUSE_TEST_DATA; the others come with the package `survival`.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import survhouse
from survhouse import metrics

SEEDS = range(1, 6)
DAY, MONTH, YEAR = 24, 730, 8766
SUPPORT_FEATURES = (
    "age sex race edu income dzgroup dzclass num.co scoma hday diabetes dementia ca meanbp wblc hrt resp "
    "temp pafi alb bili crea sod ph glucose bun urine adlp adls adlsc"
)
# name: (landmark, horizon) in hours
SPANS = {
    "support2": (3 * DAY, 60 * DAY),
    "mgus2": (0, 15 * YEAR),
    "transplant": (0, 2 * YEAR),
    "pbc": (0, 10 * YEAR),
    "gbsg": (0, 5 * YEAR),
    "rotterdam": (0, 10 * YEAR),
    "rotterdam+year": (0, 10 * YEAR),
    "nwtco": (0, 5 * YEAR),
}


def stays(name: str) -> pd.DataFrame:
    """One row per patient: `stay_id`, `duration_hours`, `event`, and what was known at the landmark."""
    rows = _read(name)
    match name:
        case "support2":  # 1 death, 2 discharge
            hours, event, features = rows.slos * DAY, 2 - rows.hospdead, SUPPORT_FEATURES
        case "mgus2":  # 1 progression, 2 death
            hours, event = rows.ptime * MONTH, np.where(rows.pstat == 1, 1, 2 * rows.death)
            features = "age sex dxyr hgb creat mspike"
        case "transplant":
            hours, features = rows.futime * DAY, "age sex abo year"
            event = rows.event.map({"censored": 0, "ltx": 1, "death": 2, "withdraw": 3})
        case "pbc":  # 1 transplant, 2 death
            hours, event = rows.time * DAY, rows.status
            features = " ".join(rows.columns.drop(["id", "time", "status"]))
        case "gbsg":  # recurrence or death
            hours, event, features = (
                rows.rfstime * DAY,
                rows.status,
                "age meno size grade nodes pgr er hormon",
            )
        case "rotterdam" | "rotterdam+year":  # death; the year of surgery decides who is censored
            rows["size"] = rows["size"].map({"<=20": 1, "20-50": 2, ">50": 3})
            hours, event = rows.dtime * DAY, rows.death
            features = "age meno size grade nodes pgr er hormon chemo " + name.partition("+")[2]
        case "nwtco":  # relapse
            hours, event, features = rows.edrel * DAY, rows.rel, "instit histol stage study age"
    table = rows[features.split()].assign(stay_id=rows.index, duration_hours=hours, event=event)
    # Under this name no rule for ages applies, so nwtco's, which are in months, stay as they are.
    return table.astype({"event": int}).rename(columns={"age": "age_at_entry"})


def export(name: str, seed: int, work: Path) -> Path:
    """The folder of tensors for one split of one set, built on first use."""
    raw, out = work / name / "raw", work / name / f"seed-{seed}"
    if not raw.exists():
        raw.mkdir(parents=True)
        stays(name).to_csv(raw / "stays.csv", index=False)
    if not (out / "manifest.json").exists():
        landmark, horizon = SPANS[name]
        settings = {"landmark_hours": [landmark], "max_horizon_hours": horizon, "seed": seed}
        survhouse.run("custom", raw, out, settings, home=work / name / "warehouse")
    return out


def gains(tensors, cif: np.ndarray) -> list[float]:
    """Scored here, since `evaluate` refuses SurvivalBoost's curves for not always rising."""
    times = metrics.score_times(tensors.test.origins[0], tensors.horizon)
    test, train = ((split.durations, split.events) for split in (tensors.test, tensors.train))
    return [
        float(metrics.gain(test, cif[:, cause - 1], times, cause, train=train))
        if cause in test[1]
        else np.nan
        for cause in tensors.causes
    ]


def _read(name: str) -> pd.DataFrame:
    if name == "support2":
        return pd.read_csv(Path(os.environ["SURVHOUSE_TEST_DATA"]) / "support2" / "support2.csv.gz")
    from survival import datasets

    columns = getattr(datasets, "load_" + name.partition("+")[0])()
    return pd.DataFrame({key: values for key, values in columns.items() if isinstance(values, list)})
