"""The evidence for the default: each model's test gain at its default options, over five splits.

OMP_NUM_THREADS=1 python benchmarks/models_choice.py WORK MODEL ...
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from model_sets import SEEDS, SPANS, export, gains

import survhouse
from survhouse.predictions import Predictions

if __name__ == "__main__":
    work, rows = Path(sys.argv[1]), []
    for model, name, seed in product(sys.argv[2:], SPANS, SEEDS):
        tensors = survhouse.load(export(name, seed, work))
        file = survhouse.train(tensors, work / name / f"{model}-{seed}", model)
        gain = np.nanmean(gains(tensors, Predictions.load(file).cif))
        rows.append({"model": model, "set": name, "gain": gain})
    table = pd.DataFrame(rows).pivot_table("gain", "model", "set", sort=False)
    print(table.assign(mean=table.mean(axis=1)).round(3).to_string())
