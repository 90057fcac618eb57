"""Make a study: a small dbt project that has survhouse as a package."""

import re
from contextlib import suppress
from pathlib import Path

import yaml

from survhouse.errors import SurvhouseError
from survhouse.settings.project import PACKAGE_DIR, STUDY_FILE, link_package, project_file, sources_files
from survhouse.settings.study import checked_study

_PROJECT = """\
name: {name}
profile: survhouse

flags:
  send_anonymous_usage_stats: false
  # survhouse's models read this project's seeds, on purpose.
  require_ref_searches_node_package_before_root: false
  warn_error_options: {{silence: [PackageNodeDependsOnRootProjectNode]}}

unit_tests:
  survhouse: {{+enabled: false}} # they stand in for survhouse's seeds, and not for yours

# Settings go in study.yml. These variables name seeds or models of yours:
# vars:
#   stay_list: my_stays        # only its stay_ids may enter the cohort
#   stay_columns: my_columns   # beside stay_id, each of its columns is a static feature
"""
_SETTINGS = """\
# One `key: value` on each line, for `survhouse run` and `dbt build` alike. Paths start from this folder.
# raw_dir: /data/eicu
# outcome: death_or_discharge
# landmark_hours: [12, 24, 48]
"""
_SPARK_SEEDS = """\
{# On Spark, load seeds as survhouse does. dbt lets only the project itself choose that. #}
{% materialization seed, adapter='spark' %}
    {{ return(survhouse.materialization_seed_spark()) }}
{% endmaterialization %}
"""
_IGNORED = """\
/dbt_packages/
/target/
/logs/
/.user.yml

# Patient data. Check any seed that holds stay ids before you commit it.
/warehouse/
"""


def init(folder: str | Path) -> Path:
    """Write a study's files in a folder, keeping any that it has, and return its path."""
    folder = Path(folder).expanduser().resolve()
    existing = project_file(folder)
    if existing and (existing.get("profile") != "survhouse" or existing.get("name") == "survhouse"):
        raise SurvhouseError(f"{folder} is already another dbt project. Choose another folder.")
    name = existing.get("name") or _name_from(folder.name)
    seeds = yaml.safe_load(_ours("seeds/seeds.yml"))
    files = {
        "dbt_project.yml": _PROJECT.format(name=name),
        "profiles.yml": _ours("profiles.yml").replace("var('study', 'main')", f"var('study', '{name}')"),
        STUDY_FILE: _SETTINGS,
        ".gitignore": _IGNORED,
        "macros/spark_seeds.sql": _SPARK_SEEDS,
        "models/.gitkeep": "",
    }
    for seed in seeds["seeds"]:  # a header alone: rows added here join ours
        files[f"seeds/{seed['name']}.csv"] = _ours(f"seeds/{seed['name']}.csv").splitlines(keepends=True)[0]
        seed["config"] |= {"alias": f"own_{seed['name']}", "full_refresh": True}
    files["seeds/seeds.yml"] = yaml.safe_dump(seeds, sort_keys=False, default_flow_style=None, width=120)
    for path, text in files.items():
        if not (folder / path).exists():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
    link_package(folder)
    return folder


def _name_from(folder_name: str) -> str:
    """dbt names its project, and we the study's schema, with letters, digits and _."""
    name = "_".join(re.findall("[a-z0-9]+", folder_name.lower()))[:30]
    with suppress(SurvhouseError):
        if len(name) > 1 and name not in ("survhouse", "dbt", *sources_files()):
            return checked_study(name)
    return f"my_{name}_study"


def _ours(path: str) -> str:
    return (PACKAGE_DIR / path).read_text(encoding="utf-8")
