"""Does the loss or the backbone matter more? A sweep on one split of each real set.

OMP_NUM_THREADS=1 python benchmarks/models_sweep.py WORK TRIALS SET ...
"""

import sys
from pathlib import Path

import pandas as pd
from model_sets import export

import survhouse

EPOCHS = 40

if __name__ == "__main__":
    work, trials, found = Path(sys.argv[1]), int(sys.argv[2]), {}
    for name in sys.argv[3:]:
        tensors = survhouse.load(export(name, 1, work))
        summary = survhouse.sweep(tensors, work / name / "sweep", {"epochs": EPOCHS}, trials=trials)
        found[name] = summary | {"competing": len(tensors.causes) > 1}
    table = pd.DataFrame.from_dict(found, orient="index")
    print(table.round(3).to_string(), table.groupby("competing").median().round(3).to_string(), sep="\n")
