"""What can be measured, and each data set's codes for it.

In physiology.csv, `spread` is an SD, of the logarithm where `skewed`. `loading` is the correlation with
severity. Names in lower case are survhouse's concepts; the others are tests that it does not want.
"""

import csv
from functools import cache
from pathlib import Path

import numpy as np

from survhouse.settings.project import PACKAGE_DIR


def _read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


_ROWS = _read(Path(__file__).with_name("physiology.csv"))
NAMES, PANEL, UNIT = ([row[key] for row in _ROWS] for key in ("name", "panel", "unit"))
TYPICAL, SPREAD, SKEWED, LOADING, DECIMALS = (
    np.array([row[key] for row in _ROWS], np.float32)
    for key in ("typical", "spread", "skewed", "loading", "decimals")
)
INDEX = {name: index for index, name in enumerate(NAMES)}
FOLLOWS = [INDEX[row["follows"] or row["name"]] for row in _ROWS]
LAB_PANELS = [panel for panel in dict.fromkeys(PANEL) if panel not in ("vitals", "body")]
_SCALES = {"spo2": (0, 100), "fio2": (21, 100), "gcs_eye": (1, 4), "gcs_verbal": (1, 5), "gcs_motor": (1, 6)}
_SCALES |= {"neutrophils_pct": (0, 99), "base_excess": (-40, 40)}
LIMITS = [_SCALES.get(name, (0, np.inf)) for name in NAMES]


def in_units(name: str, level: np.ndarray) -> np.ndarray:
    """The reading that lies `level` SDs from the typical one, rounded as it would be charted."""
    i = INDEX[name]
    value = TYPICAL[i] * np.exp(SPREAD[i] * level) if SKEWED[i] else TYPICAL[i] + SPREAD[i] * level
    return value.clip(*LIMITS[i]).astype(float).round(int(DECIMALS[i])) + 0.0  # never "-0"


@cache
def source_codes(dataset: str, source: str) -> dict[str, list[str]]:
    """Each concept's codes in one raw file, the commonest first."""
    codes: dict[str, list[str]] = {}
    for row in _read(PACKAGE_DIR / "seeds/code_map.csv"):
        if (row["dataset"], row["source"]) == (dataset, source) and row["concept"] in INDEX:
            codes.setdefault(row["concept"], []).append(row["code"])
    return codes


def reference_ranges(names: list[str]) -> np.ndarray:
    """The lower and upper ends of each name's normal range."""
    return np.array([in_units(name, np.array([-1.0, 1.0])) for name in names]).T
