"""A study, used as a dbt user would. Each test gets its own copy of one built study, at another path."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pytest

import fake_warehouse
import survhouse
from handmade import read_by_duckdb_1
from project_files import changed_files
from survhouse import SurvhouseError
from survhouse.new_study import init

OWN_FILES = {
    "models/any/where/mine.sql": """
        {{ config(materialized='table', contract={'enforced': true},
                  post_hook='create or replace table {{ this.schema }}.hooked as select 1 as ran') }}
        select count(*) as n, {{ var('factor', 1) }} as factor, {{ env_var('MOOD', '0') }}::int as mood,
            {{ survhouse.setting('max_hours') }} as span
        from {{ ref('cohort') }}""",
    "models/any/mine.yml": """
models:
  - name: mine
    data_tests:
      - survhouse.grain: {arguments: {key: [mood]}}
    columns:
      - {name: n, data_type: bigint}
      - {name: factor, data_type: integer}
      - {name: mood, data_type: integer}
      - {name: span, data_type: integer}
""",
    "tests/only_warns.sql": "{{ config(severity='warn') }} select * from {{ ref('cohort') }}",
}


@dataclass
class Study:
    folder: Path

    def type(self, *arguments, status=0, cwd=".", **environment):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("SURVHOUSE_")}
        done = subprocess.run(
            [Path(sys.executable).with_name(arguments[0]), *arguments[1:]],
            cwd=self.folder / cwd,
            env=inherited | {"DBT_TARGET": "eicu", "DBT_USE_COLORS": "false", **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == status and "Traceback" not in done.stdout, done.stdout[-3000:]
        return done.stdout

    def build(self, **settings):
        survhouse.build("eicu", settings=settings)

    def rows(self, query, study=None):
        return [tuple(row.values()) for row in survhouse.sql("eicu", query, study=study).to_pylist()]

    def export(self, study=None):
        return survhouse.export("eicu", self.folder / "out", study=study).path

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def add(self, seed, *rows):
        path = self.folder / f"seeds/{seed}.csv"
        header = path.read_text().splitlines()[0].split(",")
        with path.open("a") as file:
            csv.DictWriter(file, header, lineterminator="\n").writerows(rows)

    def shared(self, study=None):
        """The stored table behind each view that studies can share."""
        views = f"select view_name, comment from duckdb_views() where schema_name = '{study or 'sepsis'}'"
        records = {name: json.loads(comment) for name, comment in self.rows(views, study) if comment}
        return {name: record["shared"] for name, record in records.items() if record["shared"]}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Built by `dbt build`, whose test that only warns does not stop the export."""
    folder = tmp_path_factory.mktemp("study")
    raw = survhouse.synth("eicu", folder / "raw", stays=100, seed=1)
    study = Study(init(folder / "Sepsis"))
    study.write({"study.yml": f"raw_dir: {raw}\nmax_hours: 12\nn_time_bins: 4\n", **OWN_FILES})
    study.type("dbt", "compile")  # before anything is built
    output = study.type("dbt", "build")
    assert "WARN=1 ERROR=0" in output and "[WARNING]" not in output
    study.type(
        "python", "-m", "export_tensors", "--dataset", "eicu", "--out", folder / "tensors", cwd="seeds"
    )
    return folder


@pytest.fixture
def study(built, tmp_path, monkeypatch):
    monkeypatch.delenv("SURVHOUSE_HOME", raising=False)
    monkeypatch.chdir(shutil.copytree(built / "Sepsis", tmp_path / "moved", symlinks=True))
    return Study(tmp_path / "moved")


def test_run_gives_what_dbt_gave_and_treats_a_model_of_yours_as_dbt_does(built, study):
    (study.folder / "dbt_packages/survhouse").unlink()  # as in a fresh checkout
    run = ("survhouse", "run", "eicu", "--out", study.folder / "out", "--set", "factor=3")
    output = study.type(*run, cwd="models", MOOD="5")
    assert "warning: only_warns" in output and "Read " not in output
    assert not changed_files(built / "tensors", study.folder / "out")
    assert study.rows("from mine, hooked") == [(*study.rows("select count(*) from cohort")[0], 3, 5, 12, 1)]
    assert "The test survhouse_grain_mine_mood failed" in study.type(*run, MOOD="null", status=1)
    with pytest.raises(SurvhouseError, match=r"Unknown setting 'max_hour'. Did you mean max_hours"):
        study.build(max_hour=3)


def test_a_partial_run_uses_the_stored_settings_and_a_whole_one_starts_afresh(built, study):
    study.build(outcome="unit_exit", max_hours=8)
    stored = study.rows("from settings order by name")
    study.type("dbt", "run", "--select", "mine", "labels")
    assert study.rows("from settings order by name") == stored
    assert study.rows("select span from mine") == [(8,)]
    assert len(survhouse.load(study.export()).causes) == 2

    for command in ("seed", "run", "test"):
        study.type("dbt", command)
    assert not changed_files(built / "tensors", study.export())


def test_the_export_names_the_table_that_a_partial_run_left_behind(study):
    study.type("dbt", "run", "--select", "+cohort.sql", "--vars", "{max_horizon_hours: 100}")
    with pytest.raises(SurvhouseError, match=r"table labels is out of date.*max_horizon_hours.*\+labels"):
        study.export()


def test_compile_docs_and_show_give_what_was_built(study):
    study.build(unmapped_features=True, landmark_hours=17)
    stored = study.rows("from settings order by name")
    study.type("dbt", "docs", "generate")
    nodes = json.loads((study.folder / "target/manifest.json").read_text())["nodes"]
    for name in ("raw_eicu__lab", "raw_eicu__vital_periodic", "input_measurements", "cohort", "int_windows"):
        sql = nodes[f"model.survhouse.{name}"]["compiled_code"]
        assert study.rows(f"from ({sql}\n) order by all") == study.rows(f"from {name} order by all") != []

    counted = "(select count(*) from {{{{ {} }}}})".format
    query = (
        f"""select {counted("ref('stg_eicu__measurements')")} as a, {counted("source('eicu', 'lab')")} as b"""
    )
    shown = json.loads(study.type("dbt", "show", "--quiet", "--output", "json", "--inline", query))["show"]
    raw_dir = json.loads(next(row[1] for row in stored if row[0] == "raw_dir"))
    [(in_file,)] = duckdb.sql(f"select count(*) from '{raw_dir}/lab.csv.gz'").fetchall()
    assert shown == [{"a": study.rows("select count(*) from input_measurements")[0][0], "b": in_file}]
    assert study.rows("from settings order by name") == stored


def test_an_empty_run_is_never_exported_and_loses_no_parsed_file(built, study):
    study.type("dbt", "run", "--empty")
    with pytest.raises(SurvhouseError, match="cohort was built with --empty"):
        study.export()
    assert not re.search(r"raw_eicu\w+ \.* \[read", study.type("dbt", "run"))
    assert not changed_files(built / "tensors", study.export())


def test_deps_and_clean_harm_nothing(built, study):
    study.type("dbt", "deps")
    study.type("dbt", "clean")
    assert "survhouse.cohort.labels" in study.type("dbt", "ls")
    assert not changed_files(built / "tensors", study.export())


def test_seed_rows_add_to_ours_and_replace_them(study):
    sodium = study.rows(
        "select stay_id, window_index, value from windows where feature = 'sodium' order by all"
    )
    study.add(
        "concepts",
        {"concept": "salt", "kind": "dynamic", "low": 0, "high": 100},
        {"concept": "lactate", "kind": "dynamic", "unit": "mmol/L", "low": 0, "high": 77},
    )
    study.add("code_map", {"dataset": "eicu", "source": "lab", "code": "sodium", "concept": "salt"})
    study.write({"seeds/unit_conversions.csv": "divisor,shift,concept\n2,0,salt\n"})  # by name, and fewer
    exit_ = {
        "datasets": "eicu",
        "outcome": "unit_exit",
        "event": "unit_discharge",
        "code": 2,
        "cause": "home",
    }
    study.add("outcomes", exit_)
    study.add("outcome_predicates", {"outcome": "salty", "predicate": "salt > 72", "cause": "much salt"})
    study.export()  # the warehouse has not yet changed
    study.build(outcome="salty", require_at_risk=False)

    assert study.rows("select distinct high from int_codes where concept = 'lactate'") == [(77,)]
    assert study.rows("select cause from causes order by event") == [
        ("much salt",),
        ("death in the unit",),
        ("home",),
    ]
    assert study.rows("select count(*) > 0 from labels where event = 1") == [(True,)]
    salt = study.rows("select stay_id, window_index, value from windows where feature = 'salt'")
    salt = {(stay, window): value for stay, window, value in salt}
    assert sodium and [2 * salt[row[:2]] for row in sodium] == pytest.approx([row[2] for row in sodium])


def test_a_list_of_stays_and_columns_of_your_own(study):
    stays = [stay for (stay,) in study.rows("select stay_id from cohort order by 1 limit 30")]
    columns = "select stay_id, stay_id % 7 as frailty, 'A' as ward, stay_id % 2 * 20 as known_hours from "
    study.write(
        {
            "seeds/my_stays.csv": "\n".join(map(str, ["stay_id", *stays, 1])),
            "models/my_columns.sql": columns + "{{ ref('my_stays') }} where stay_id != 1",
        }
    )
    with (study.folder / "dbt_project.yml").open("a") as file:
        file.write("vars: {stay_list: my_stays, stay_columns: my_columns}\n")
    study.build()
    assert study.rows("select stay_id from cohort order by 1") == [(stay,) for stay in stays]
    assert study.rows("select excluded from attrition where reason = 'not_listed'") == [(70,)]
    assert ("listed_but_not_in_files", 1) in study.rows("from anomalies")
    in_time = [stay for stay in stays if stay % 2 == 0]  # the others are known after the landmark
    frailty = study.rows("select stay_id, value from statics where feature = 'frailty' order by 1")
    assert frailty == [(stay, stay % 7) for stay in in_time] != []
    assert study.rows("select distinct category from statics where feature = 'ward'") == [("A",)]

    study.export()
    study.write({"seeds/my_stays.csv": f"stay_id\n{stays[0]}\n"})
    study.type("dbt", "seed", "--select", "my_stays")
    with pytest.raises(SurvhouseError, match=r"cohort is out of date: my_\w+ has changed"):
        study.export()


def test_named_studies_share_what_they_can_and_leave_each_other_alone(built, study, capfd):
    first = study.shared()
    study.build(study="later", landmark_hours=[24, 48], max_hours=24, lookback_hours=6)
    later = study.shared("later")
    assert "Read " not in capfd.readouterr().err
    assert {"int_measurements_reduced", "raw_eicu__lab", "raw_eicu__vital_periodic"} <= first.keys()
    assert {name for name in first if first[name] != later[name]} == {"int_windows"}

    study.build(study="wide", unmapped_features=True)
    wide = study.shared("wide")
    assert wide["raw_eicu__lab"] != first["raw_eicu__lab"]
    assert wide["raw_eicu__patient"] == first["raw_eicu__patient"]
    assert not changed_files(built / "tensors", study.export())
    assert survhouse.load(study.export("later")).manifest["settings"]["landmark_hours"] == [24, 48]
    with pytest.raises(SurvhouseError, match=r"no study absent.*later, sepsis, wide"):
        study.export("absent")
    with pytest.raises(SurvhouseError, match="cannot have its data set's name"):
        study.build(study="eicu")


def test_every_fault_of_the_seeds_and_settings_is_told_at_once(study):
    study.add("code_map", *[{"dataset": "eicu", "source": "lab", "code": "x", "concept": "sodium"}] * 2)
    gap = {"datasets": "eicu", "outcome": "gap", "event": "death", "code": 2, "cause": "death"}
    study.add("outcomes", gap, gap)
    study.add("outcome_predicates", *[{"outcome": "twice", "predicate": "true"}] * 2)
    study.add("unit_conversions", {"concept": "temperature", "unit": "f", "shift": -32, "divisor": 1.8})
    with pytest.raises(SurvhouseError) as error:
        study.build(outcome="gap", features=["puls"], split_by="hospital", test_groups=["nowhere"])
    for fault in (
        "code_map or concepts has several rows for lab x.",
        "outcomes has several rows for death.",
        "outcome_predicates has several rows for twice.",
        "causes of this outcome are not numbered",
        "unit_conversions overlap for temperature",
        'features names "puls", which is not one of: ',
        'test_groups names "nowhere"',
    ):
        assert str(error.value).count(fault) == 1, fault
    assert "cohort is empty" not in str(error.value)  # only an effect
    with pytest.raises(SurvhouseError):
        study.export()


def test_faults_of_the_stays_and_an_unknown_outcome(built, study):
    raw = shutil.copytree(built / "raw", study.folder / "raw", ignore=shutil.ignore_patterns("SHA256*"))
    duckdb.sql(f"""
        copy (
            with stays as (from read_csv('{built}/raw/patient.csv.gz', all_varchar = true))
            from stays union all (from stays limit 2)
            union all (select * replace ('1' as patientunitstayid, null as uniquepid) from stays limit 1)
        ) to '{raw}/patient.csv.gz'
    """)
    with pytest.raises(
        SurvhouseError, match=r'(?s)1 stays have no stay id.*2 rows repeat a stay.*names "deth"'
    ):
        study.build(raw_dir=raw, outcome="deth")


def test_the_data_tests_can_fail(study):
    """Each table's rows are doubled, and the copies are spoilt. An empty table gets a row with no key."""
    nodes = json.loads((study.folder / "target/manifest.json").read_text())["nodes"]
    tests = {name: node for name, node in nodes.items() if "invariant" in node["tags"]}
    spoilt = {"cohort": "replace ('other' as split)", "labels": "replace (9 as event)"}
    with duckdb.connect(study.folder / "warehouse/eicu.duckdb") as con:
        con.execute("use sepsis")
        kinds = dict(con.sql("select table_name, table_type from information_schema.tables").fetchall())
        tables = {nodes[test["attached_node"]]["name"] for test in tests.values()}
        for name in tables:
            con.execute(f"create temp table was_{name} as from {name}")
        for name in tables:
            con.execute(f"drop {kinds[name].removeprefix('BASE ')} {name}")
            copies = f"select * {spoilt.get(name, '')} from was_{name}"
            con.execute(f"create table {name} as from was_{name} union all {copies}")
            if not con.table(name).limit(1).fetchall():
                con.execute(f"insert into {name} default values")
    study.type("dbt", "test", "--select", "tag:invariant", status=1)
    results = json.loads((study.folder / "target/run_results.json").read_text())["results"]
    assert {result["unique_id"] for result in results if result["status"] == "fail"} == tests.keys()
    assert {test["test_metadata"]["name"] for test in tests.values()} >= {
        "grain",
        "determines",
        "lies_in_follow_up",
    }


def test_the_fake_warehouse_agrees_with_this_one(study, tmp_path):
    fake = fake_warehouse.seeded_warehouse(tmp_path / "fake")
    with duckdb.connect(fake / "eicu.duckdb") as con:
        for table in fake_warehouse.TABLES:
            kind = "if(column_name in ('stay_id', 'patient_id'), 'as in the source', column_type)"
            described = f"select column_name, {kind} from (describe {table})"
            assert con.sql(described).fetchall() == study.rows(described), table
        for query in (
            "select reason from attrition",
            "select name from settings",
            "select kind from features",
        ):
            assert set(con.sql(query).fetchall()) <= set(study.rows(query))


def test_duckdb_1_reads_the_warehouse(study):
    assert {"sepsis.windows", "sepsis_files.lab"} <= set(read_by_duckdb_1("eicu", study.folder / "warehouse"))


def test_init_keeps_what_is_there(study):
    before = {path: path.read_bytes() for path in study.folder.glob("*.yml")}
    assert init(".") == study.folder
    assert {path: path.read_bytes() for path in study.folder.glob("*.yml")} == before


@pytest.mark.parametrize(
    ("folder", "name"), [("AKI 2", "aki_2"), ("eicu", "my_eicu_study"), ("24", "my_24_study")]
)
def test_a_study_is_named_after_its_folder(tmp_path, folder, name):
    assert (init(tmp_path / folder) / "dbt_project.yml").read_text().startswith(f"name: {name}\n")


def test_init_leaves_another_project_alone(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    with pytest.raises(SurvhouseError, match="already another dbt project"):
        init(tmp_path)


def test_seeds_outside_a_study_are_not_ignored(built, tmp_path, monkeypatch):
    Study(tmp_path).write({"seeds/concepts.csv": "concept\n"})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SurvhouseError, match=r"seeds/concepts.csv would not be used.*survhouse init \."):
        survhouse.build("eicu", built / "raw")
