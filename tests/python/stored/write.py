"""Write 0.1.0.tar.xz: what each command of release 0.1.0 stores, for a tiny synthetic cohort.

With that release (commit 82e3cb3) checked out in OLD:

    PYTHONPATH=OLD/python:OLD/tests/python python tests/python/stored/write.py
"""

import json
import tarfile
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import survhouse
from fake_warehouse import seeded_export, seeded_tables

NETWORK = {"epochs": 1, "width": 4, "layers": 1}
MODELS = {
    "blend": {"rounds": 3},
    "cox": {},
    "forest": {"trees": 2},
    "aalen-johansen": {},
    **dict.fromkeys(["gru", "deephit", "deepsurv"], NETWORK),
}
COHORT = {"stays": 160, "features": 1, "icd": False, "num_windows": 2, "window_size_hours": 12}


def write(root):
    tensors = seeded_export(root, **COHORT)
    # The warehouse's rows, so that a later release can be given the very same ones.
    (root / "tables.json").write_text(json.dumps(seeded_tables(**COHORT), default=np.ndarray.tolist))
    for name, options in MODELS.items():
        survhouse.train(tensors, root / name, name, options)
    survhouse.predict(root / "cox", "eicu", root / "predicted", home=root / "warehouse")
    survhouse.evaluate(tensors, [root / "blend", root / "cox"], root / "scores", resamples=20)
    survhouse.sweep(tensors, root / "sweep", NETWORK, trials=1, losses=["ipcw"], backbones=["mlp"])
    survhouse.report(seeded_export(root / "few", stays=10), root / "paper/report.html")  # it has no figure
    return ["tensors", "tables.json", *MODELS, "predicted", "scores", "sweep", "paper"]


def anonymous(entry):
    if entry.name.endswith((".gitignore", ".lock")):
        return None
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    assert find_spec("survhouse.models.external"), "this is not release 0.1.0"
    with TemporaryDirectory() as root, tarfile.open(Path(__file__).parent / "0.1.0.tar.xz", "w:xz") as tar:
        for name in write(Path(root)):
            tar.add(Path(root) / name, name, filter=anonymous)
