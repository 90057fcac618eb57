"""docs/add-a-data-set.md, followed in a copy of the project."""

import os
import re
import shutil
import subprocess
import sys

from handmade import rows
from project_files import copy_project
from survhouse.settings.project import PACKAGE_DIR

VISITS = "from {{ ref('raw_mine__visits') }}"
STAGING = {
    "stays": f"select visit as stay_id, person as patient_id, age, 1 as stay_number, "
    f"hours * 3600 as end_seconds {VISITS}",
    "events": f"select visit as stay_id, status as event, hours * 3600 as event_seconds {VISITS}",
    "outcomes": "{{ seeded_outcomes() }}",
    **dict.fromkeys(
        ["readings", "treatments", "comparators", "attributes", "diagnoses", "reports"], "{{ no_rows() }}"
    ),
}


def test_one_staging_folder_and_seed_rows_are_enough(tmp_path):
    page = (PACKAGE_DIR / "docs/add-a-data-set.md").read_text()
    target, enabled, sources, raw_labs, measurements = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    copy_project(tmp_path, [("outcomes.csv", "mimiciv|eicu", "mine|mimiciv|eicu")])
    shutil.copytree(PACKAGE_DIR / "python", tmp_path / "python")  # it finds the project beside it
    project = tmp_path / "dbt_project.yml"
    project.write_text(project.read_text().replace("    staging:\n", f"    staging:\n{enabled}"))
    staging = tmp_path / "models/staging/mine"
    files = {
        staging / "sources.yml": sources,
        staging / "raw/raw_mine__labs.sql": raw_labs,
        staging / "raw/raw_mine__visits.sql": "{{ config(materialized='raw_table') }} "
        "select * from {{ source('mine', 'visits') }}",
        staging / "stg_mine__measurements.sql": measurements,
        **{staging / f"stg_mine__{name}.sql": sql for name, sql in STAGING.items()},
        tmp_path / "profiles.yml": target,
        tmp_path / "seeds/code_map.csv": "mine,labs,CREA,creatinine,\n",
        tmp_path / "raw/visits.csv": "visit,person,age,hours,status\n1,1,50,30,death\n2,2,60,40,discharge\n",
        tmp_path / "raw/labs.csv": "visit,test,minute,result\n1,CREA,300,1.5\n1,OTHER,300,9\n",
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.write(text)

    home = tmp_path / "warehouse"
    result = subprocess.run(
        [sys.executable, "-m", "dbt.cli.main", "build", "--target", "mine", "--vars", "{raw_dir: raw}"],
        cwd=tmp_path,
        env=os.environ | {"SURVHOUSE_HOME": str(home), "PYTHONPATH": str(tmp_path / "python")},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout
    labels = rows("mine", home, "select stay_id, duration_hours, event from labels order by 1")
    assert labels == [(1, 30, 1), (2, 72, 0)]
    windows = rows("mine", home, "select stay_id, window_index, feature, value from windows")
    assert windows == [(1, 1, "creatinine", 1.5)]
