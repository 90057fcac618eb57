"""Time `survhouse run` on the same synthetic values as long, wide and MEDS tables, beside a pandas script.

    python benchmarks/own_data.py --stays 1000 50000

docs/speed/own-data.md has the figures.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from timing import survhouse_command

from survhouse.warehouse.connection import connect

FEATURES = ["heart_rate", "sbp", "dbp", "map", "glucose", "platelets", "alt", "ast", "score_a", "score_b"]
TIMES_PER_STAY = 48  # one each half hour
FORMS = {
    "long CSV": ("long", "measurements.csv"),
    "wide CSV": ("wide", "measurements.csv"),
    "long Parquet": ("long", "measurements.parquet"),
    "wide Parquet": ("wide", "measurements.parquet"),
    "MEDS": ("meds", "data/0.parquet"),
}


def synthesise(con: duckdb.DuckDBPyConnection, n_stays: int) -> int:
    """Fill the tables `stays` and `wide`, and the views `long` and `meds`. Returns the number of values."""
    values = ", ".join(
        f"if(hash(stay_id, hours, {n}) % 10 < 6, 60 + hash({n}, hours, stay_id) % 600 / 10, null) as {name}"
        for n, name in enumerate(FEATURES)
    )
    con.execute(f"""
        create or replace table stays as
        select
            n as stay_id, n as patient_id, 25 + hash(n) % 300 as duration_hours, hash(n, 1) % 3 as event,
            20 + hash(n, 2) % 70 as age, if(hash(n, 3) % 2 = 0, 'F', 'M') as sex
        from range({n_stays}) as t (n);
        create or replace table wide as
        select stay_id, hours, {values}
        from (select stay_id, n / 2 as hours from stays, range({TIMES_PER_STAY}) as t (n))
        order by stay_id, hours;
        create or replace view long as
        select stay_id, hours, feature, value
        from wide unpivot (value for feature in (columns(* exclude (stay_id, hours))));
        create or replace view meds as
        select
            stay_id as subject_id, timestamp '2150-01-01 00:07:00' + to_minutes((hours * 60)::bigint) as time,
            code, value::float as numeric_value
        from (
            select stay_id, hours, 'VALUE//' || feature as code, value from long
            union all select stay_id, 0, 'ICU_ADMISSION', null from stays
            union all select stay_id, -age::int * 8766, 'MEDS_BIRTH', null from stays
            union all select stay_id, null, 'GENDER//' || sex, null from stays
            union all select stay_id, duration_hours, 'ICU_DISCHARGE', null from stays
            union all select stay_id, duration_hours, 'HOSPITAL_DISCHARGE', null from stays
            union all select stay_id, duration_hours, 'MEDS_DEATH', null from stays where event = 1
        )
    """)
    return con.sql("select count(*) from long").fetchall()[0][0]


def time_survhouse(dataset: str, folder: Path, home: Path, *settings: str) -> float:
    if dataset == "meds":
        settings += ("concept_codes={" + ", ".join(f"VALUE//{name}: {name}" for name in FEATURES) + "}",)
    options = [f"--set={setting}" for setting in settings]
    command = survhouse_command("run", dataset, "--raw", folder, "--out", home / "out", *options)
    began = time.perf_counter()
    subprocess.run(["env", f"SURVHOUSE_HOME={home}", *command], check=True, capture_output=True)
    return time.perf_counter() - began


def pandas_windows(path: Path) -> pd.Series:
    """Only the windows' means: no checks, cohort, split, scaling or files."""
    rows = pd.read_csv(path)
    rows["hour"] = rows.hours // 1
    hourly = rows.groupby(["stay_id", "hour", "feature"], as_index=False).value.mean()
    return hourly.groupby([hourly.stay_id, hourly.hour // 4, hourly.feature]).value.mean()


def measure(n_stays: int, scratch: Path) -> None:
    with duckdb.connect() as con:
        con.execute("set enable_progress_bar = false")
        print(f"{n_stays:,} stays, {synthesise(con, n_stays):,} values")
        for form, (table, file) in FORMS.items():
            (scratch / form / file).parent.mkdir(parents=True)
            con.execute(
                f"copy {table} to '{scratch / form / file}'; copy stays to '{scratch / form}/stays.csv'"
            )

    began = time.perf_counter()
    expected = pandas_windows(scratch / "long CSV/measurements.csv")
    print(f"  pandas, long CSV, windows only: {time.perf_counter() - began:.1f} s")
    for form in FORMS:
        dataset, home = "meds" if form == "MEDS" else "custom", scratch / f"{form} home"
        first = time_survhouse(dataset, scratch / form, home, "max_horizon_hours=240")
        with connect(dataset, home) as con:
            [found] = con.sql("select count(*), avg(value) from windows").fetchall()
        np.testing.assert_allclose(found, (len(expected), expected.mean()))
        print(f"  {form}: {first:.1f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stays", type=int, nargs="+", default=[1_000, 50_000])
    for count in parser.parse_args().stays:
        with tempfile.TemporaryDirectory() as folder:
            measure(count, Path(folder))
