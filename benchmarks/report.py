"""Time `survhouse report` with scores, and the export's three figures, on a synthetic export.

    python benchmarks/report.py --stays 130000 --causes 4

The export has the shape of MIMIC-IV's: 6 windows, 47 dynamic features and 500 diagnosis codes.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import survhouse
from survhouse.predictions import Predictions

sys.path.append(str(Path(__file__).parents[1] / "tests" / "python"))
from fake_warehouse import seeded_tables, write_warehouse

FIGURES = """
import pathlib, sys, time
from survhouse.tensors.load import load
tensors, start = load(sys.argv[1]), time.perf_counter()
from survhouse.reporting.export_figures import write_export_figures
write_export_figures(tensors, pathlib.Path(sys.argv[2]))
print(time.perf_counter() - start)
"""


def prepare(folder: Path, stays: int, causes: int) -> None:
    tables = seeded_tables(stays, features=47, observed=0.1, causes=[f"cause {k + 1}" for k in range(causes)])
    codes = tables["diagnoses"]
    codes["code"] = np.char.add("10:A", (np.arange(len(codes["code"])) % 500).astype(str))
    tensors = survhouse.export(
        "mimiciv", folder / "tensors", home=write_warehouse(folder, "mimiciv", **tables)
    )
    test, times, models = tensors.test, np.linspace(24, tensors.horizon, 21), {}
    for slope in (0.0, 1.0, 3.0):
        rates = np.exp(slope * test.x[:, :, :causes].mean(axis=1, dtype=float))[..., None] / 200
        total = rates.sum(axis=1, keepdims=True)
        models[f"slope {slope:g}"] = Predictions(
            test.stay_ids, times, rates / total * -np.expm1(total * (24 - times))
        )
    survhouse.evaluate(tensors, models, folder / "scores", by="sex", resamples=20)


def measure(folder: Path) -> None:
    report = ["-m", "survhouse", "report", "tensors", "--scores", "scores", "--out", "out/report.html"]
    reports, figures = [], []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run([sys.executable, *report], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        reports.append(time.perf_counter() - start)
        figures.append(
            float(subprocess.check_output([sys.executable, "-c", FIGURES, "tensors", "png"], cwd=folder))
        )
    print(f"report: {statistics.median(reports):.1f} s; export's figures: {statistics.median(figures):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stays", type=int, default=130_000)
    parser.add_argument("--causes", type=int, default=4)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the export here, and reuse it")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        if not (folder / "scores").exists():
            prepare(folder, args.stays, args.causes)
        measure(folder)
