"""Small warehouses and exports for tests, made without dbt. All their data is synthetic.

tensors = seeded_export(tmp_path, stays=500, causes=("death", "discharge"))
write_warehouse(home, cohort=[(1, 1, 24, "train")], labels=[(1, 24, 30.0, 1)])
"""

import contextlib
import io
import json
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from survhouse import export
from survhouse.warehouse.lineage import Record

KEY = "stay_id {id}, landmark_hours integer"
TABLES = {
    "settings": "name varchar, value varchar, given varchar",
    "raw_files": "source varchar, path varchar, bytes bigint, modified_ns bigint, sha256 varchar",
    "cohort": "stay_id {id}, patient_id {id}, landmark_hours integer, split varchar, age double, "
    "sex varchar, race varchar, hospital varchar, year_group varchar, unit varchar",
    "labels": f"{KEY}, duration_hours double, event integer",
    "causes": "event integer, cause varchar",
    "features": "feature varchar, kind varchar, unit varchar",
    "windows": f"{KEY}, window_index integer, feature varchar, value double, hours_observed bigint",
    "statics": f"{KEY}, feature varchar, value double, category varchar",
    "diagnoses": f"{KEY}, code varchar",
    "reports": f"{KEY}, text varchar",
    "attrition": "landmark_hours integer, step integer, reason varchar, excluded bigint, remaining bigint",
    "dropped_values": "landmark_hours integer, feature varchar, reason varchar, n_values bigint",
    "anomalies": "anomaly varchar, stays bigint",
    "faults": "fault varchar",
}
SETTINGS = {
    "max_hours": 24,
    "num_windows": 6,
    "window_size_hours": 4,
    "landmark_hours": [24],
    "max_horizon_hours": 240,
    "outcome": "death",
    "min_stay_hours": 0,
    "require_at_risk": True,
    "timeseries": True,
    "static": True,
    "icd": False,
    "radiology": False,
    "seed": 42,
}
FINDINGS = ["No acute process.", "Left lower lobe pneumonia.", "Small right effusion.", "Tube in place."]


def write_warehouse(home, dataset="eicu", *, settings=None, causes=("death",), id_type="bigint", **tables):
    """Write `home/dataset.duckdb` and return `home`.

    Each table is a list of row tuples, or a dict of column arrays in the table's order. Trailing columns may
    be left out. `features` is worked out from `windows` and `statics` unless it is given.
    """
    home = Path(home)
    home.mkdir(parents=True, exist_ok=True)
    (home / f"{dataset}.duckdb").unlink(missing_ok=True)
    settings = {"dataset": dataset, **SETTINGS, **(settings or {})}
    tables = {
        "settings": [(name, json.dumps(value)) for name, value in settings.items()],
        "causes": list(enumerate(causes, 1)),
        **tables,
    }
    with duckdb.connect(home / f"{dataset}.duckdb", config={"default_block_size": 16384}) as con:
        con.begin()
        for name, columns in TABLES.items():
            con.execute(f"create table {name} ({columns.format(id=id_type)})")
            con.execute(f"comment on table {name} is {Record('made up').comment}")
            if rows := tables.get(name):
                arrays = rows.values() if isinstance(rows, dict) else zip(*rows, strict=True)
                given = dict(zip(con.table(name).columns, map(pa.array, arrays), strict=False))
                con.register("given", pa.table(given))
                con.execute(f"insert into {name} by name from given")
        if "features" not in tables:
            con.execute("""
                insert into features (feature, kind)
                select feature, 'dynamic' from windows
                union select feature, if(category is null, 'static', 'category') from statics
            """)
        con.commit()
    return home


def seeded_tables(stays=200, *, seed=0, features=4, causes=("death",), observed=0.6, **settings):
    """Arguments for `write_warehouse`. Hazards rise with `vital_0` and age."""
    rng = np.random.default_rng(seed)
    settings = {**SETTINGS, "icd": True, **settings}
    horizon, n_windows = settings["max_horizon_hours"], settings["num_windows"]
    patient = rng.integers(0, max(1, int(stays * 0.9)), stays)
    split = rng.choice(["train", "val", "test"], stays, p=[0.7, 0.15, 0.15])[patient]
    age = rng.integers(18, 91, stays).astype(float)
    sex = rng.choice(["F", "M"], stays)
    unit = rng.choice(["MICU", "SICU", "CCU"], stays)
    level = rng.normal(size=(stays, features))
    risk = level[:, np.arange(len(causes)) % features] + (age[:, None] - 55) / 40
    times = min(settings["landmark_hours"]) * settings["require_at_risk"] + rng.exponential(
        horizon / np.exp(risk)
    )
    censored_at = np.minimum(max(settings["landmark_hours"]) + rng.exponential(3 * horizon, stays), horizon)
    duration = np.minimum(times.min(axis=1), censored_at)
    event = np.where(duration < censored_at, times.argmin(axis=1) + 1, 0)

    landmarks = np.array(settings["landmark_hours"])
    stay, which = np.nonzero((duration[:, None] > landmarks) | (not settings["require_at_risk"]))
    landmark, n = landmarks[which], len(stay)

    def keyed(row, **columns):
        return {"stay_id": stay[row] + 1000, "landmark_hours": landmark[row], **columns}

    row, window, feature = np.nonzero(rng.random((n, n_windows, features)) < observed)
    value = 50 + 10 * feature + 5 * level[stay[row], feature] + rng.normal(size=len(row))
    names = np.array([f"vital_{index}" for index in range(features)], object)
    every = np.arange(n)
    coded, code = np.nonzero((rng.random((stays, 8)) < 0.3 / np.arange(1, 9))[stay] & settings["icd"])
    reported, finding = np.nonzero((rng.random((stays, len(FINDINGS))) < 0.3)[stay] & settings["radiology"])
    return {
        "settings": settings,
        "causes": causes,
        "cohort": {
            "stay_id": stay + 1000,
            "patient_id": patient[stay],
            "landmark_hours": landmark,
            "split": split[stay],
            "age": age[stay],
            "sex": sex[stay],
            "race": rng.choice(["Asian", "Black", "White"], stays)[stay],
            "hospital": rng.choice(["1", "2", "3"], stays)[stay],
            "year_group": [None] * n,
            "unit": unit[stay],
        },
        "labels": keyed(every, duration_hours=duration[stay], event=event[stay]),
        "windows": keyed(row, window_index=window, feature=names[feature], value=value),
        "statics": keyed(
            np.tile(every, 3),
            feature=np.repeat(["age", "sex", "unit"], n),
            value=[*age[stay], *[None] * 2 * n],
            category=[*[None] * n, *sex[stay].tolist(), *unit[stay].tolist()],
        ),
        "diagnoses": keyed(coded, code=np.char.add("10:I5", code.astype(str))),
        "reports": keyed(reported, text=np.array(FINDINGS)[finding]),
        "attrition": [
            step
            for hours, kept in zip(landmarks.tolist(), np.bincount(which).tolist(), strict=True)
            for step in [
                (hours, 0, "all_stays", 0, stays),
                (hours, 1, "left_before_landmark", stays - kept, kept),
            ]
        ],
    }


def seeded_warehouse(home, dataset="eicu", stays=200, **options):
    """Write a seeded warehouse; `options` are those of `seeded_tables`, and any SQL setting."""
    return write_warehouse(home, dataset, **seeded_tables(stays, **options))


def seeded_export(folder, dataset="eicu", stays=200, *, export_settings=None, **options):
    """Write `folder/warehouse` and `folder/tensors`, quietly, and return the Tensors."""
    home = seeded_warehouse(Path(folder) / "warehouse", dataset, stays, **options)
    with contextlib.redirect_stdout(io.StringIO()):
        return export(dataset, Path(folder) / "tensors", export_settings, home=home)
