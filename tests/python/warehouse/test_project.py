"""The dbt project as a whole: its unit tests, its descriptions and the page of recipes."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import survhouse
from handmade import dbt, read_by_duckdb_1, rows
from survhouse.settings.project import PACKAGE_DIR


def test_unit_tests_pass_and_every_public_column_is_described(tmp_path):
    survhouse.synth("mimiciv", tmp_path / "raw", stays=40)
    home = tmp_path / "warehouse"
    settings = f"{{raw_dir: {tmp_path / 'raw'}}}"
    built = dbt("build", "--target", "mimiciv", "--vars", settings, home=home)
    assert built.returncode == 0, built.stdout
    assert re.search(r"\d+ unit tests", built.stdout)
    assert "unit_test:survhouse." in dbt("ls", "--target", "mimiciv", "--vars", settings, home=home).stdout

    documented = dbt("docs", "generate", "--target", "mimiciv", home=home)
    assert documented.returncode == 0, documented.stdout
    manifest = json.loads(Path(f"{home}-target/manifest.json").read_text())
    described = {
        (node["name"], name)
        for node in manifest["nodes"].values()
        for name, column in node.get("columns", {}).items()
        if column["description"] and node["description"]
    }
    public = (
        "not internal and schema_name = 'main' "
        "and not regexp_matches(table_name, '^(raw_mimiciv|stg_|int_|cohort_filter|settings)')"
    )
    columns = rows("mimiciv", home, f"select table_name, column_name from duckdb_columns() where {public}")
    assert len(columns) > 80
    assert set(columns) - described == set()
    lineage = manifest["parent_map"]["model.survhouse.raw_mimiciv__chartevents"]
    assert "source.survhouse.mimiciv.chartevents" in lineage
    assert "main.windows" in read_by_duckdb_1("mimiciv", home)


def test_the_recipes_run(tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (PACKAGE_DIR / "docs/recipes.md").read_text(), re.DOTALL)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "SURVHOUSE_HOME": str(tmp_path / "warehouse"),
    }
    result = subprocess.run(
        ["sh", "-ec", "".join(blocks)], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("Read lab ") == 2
    assert result.stderr.count("Read vital_periodic ") == 1
    assert " 0 rows" not in result.stdout
    sizes = {name: len(survhouse.load(tmp_path / "recipes" / name).train) for name in ("tensors", "sepsis")}
    assert 0 < sizes["sepsis"] < sizes["tensors"] / 2
    extended = survhouse.load(tmp_path / "recipes/extended")
    assert extended.causes == {1: "left the unit"}
    assert "mch" in [feature["name"] for feature in extended.manifest["features"]]
