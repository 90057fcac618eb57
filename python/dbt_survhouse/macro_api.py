"""All that macros ask of Python, as `modules.survhouse`. `context` is dbt's, for the node at hand."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import duckdb

from dbt_survhouse.invocation import invocation_of
from dbt_survhouse.refusals import as_refusal, refuse, values_hidden
from survhouse.ingest.files import raw_tables
from survhouse.ingest.names import plain_name
from survhouse.settings import predicates
from survhouse.settings.declared import require_known
from survhouse.settings.project import declared_by
from survhouse.settings.study import resolve, settings_of
from survhouse.warehouse import raw_store
from survhouse.warehouse.lineage import drop_unused
from survhouse.warehouse.steps import Step

__all__ = ["plain_name", "refuse"]
Context = Mapping[str, Any]
_DEFAULTS = resolve("mimiciv", {}, {}, {})


@as_refusal()
def setting(context: Context, name: str) -> Any:
    """Ours by default while dbt parses, and in a unit test. So no `ref` may depend on a setting."""
    if not context["execute"] or context["model"]["resource_type"] == "unit_test":
        return _DEFAULTS.get(name)
    invocation = invocation_of(context)
    require_known([name], invocation.settings)
    invocation.used[context["model"]["unique_id"]].add(name)
    return invocation.settings[name]


@as_refusal()
def default_of(context: Context, name: str) -> Any:
    """The setting's default for this data set."""
    invocation = invocation_of(context)
    declared = (
        invocation.layer.origin["declared"] if invocation.is_on_spark else declared_by(invocation.dataset)
    )
    return settings_of(declared).model_fields[name].default


@as_refusal()
def names_of_settings(context: Context) -> list[str]:
    return list(invocation_of(context).settings)


@as_refusal()
def settings_to_store(context: Context) -> list[tuple[str, str, str | None]]:
    """Each setting's name, its value and what the user gave, as JSON. None unless this command builds."""
    invocation = invocation_of(context)
    given = {name: json.dumps(value, default=str) for name, value in invocation.given.items()}
    settings = invocation.settings if invocation.is_building else {}
    return [(name, json.dumps(value), given.get(name)) for name, value in settings.items()]


@as_refusal()
def names_in(predicate: str, what: str) -> list[str]:
    predicates.require_one_predicate(predicate, what)
    return predicates.names_in(predicate)


@as_refusal()
def require_offered(names: list[str], offered: Mapping[str, Any], what: str) -> None:
    """Refuse a predicate that names a column with no values, or nearly names a column."""
    with duckdb.connect() as con:
        words = "select keyword_name from duckdb_keywords() union select lower(type_name) from duckdb_types()"
        keywords = {word for (word,) in con.execute(words).fetchall()}
    offered = {name.lower(): bool(has_values) for name, has_values in offered.items()}
    predicates.require_offered(
        [name for name in names if name in offered or name not in keywords], offered, what
    )


@as_refusal()
def plan(context: Context, kind: str) -> Step:
    """What building this model takes, given what the warehouse holds."""
    invocation, model = invocation_of(context), context["model"]
    lineage = list(_lineage(context["graph"], model))
    inlined = [model, *(node for node in lineage if not node["relation_name"])]
    used = sorted({name for node in inlined for name in invocation.used[node["unique_id"]]})
    with values_hidden():
        return Step(
            invocation.con,
            kind,
            model["relation_name"],
            context["sql"],
            parents=[
                node["relation_name"] for node in lineage if node["relation_name"] and not _is_file(node)
            ],
            settings={name: invocation.settings[name] for name in used},
            is_forced=bool(invocation.flag("FULL_REFRESH")),
            is_trial=bool(invocation.flag("EMPTY") or invocation.flag("SAMPLE")),
        )


@as_refusal()
def read_file(context: Context) -> str:
    """Build a model that selects from a raw file. Says what was done."""
    invocation = invocation_of(context)
    [source] = filter(_is_file, _lineage(context["graph"], context["model"]))
    table = raw_tables(invocation.settings)[source["name"]]
    invocation.used[context["model"]["unique_id"]].update(table.setting_names)
    step = plan(context, "shared")
    with values_hidden():
        outcome = raw_store.read_once(invocation.con, step, table, source["relation_name"])
    if step.record.file:
        invocation.files[step.relation] = step.record.file
    return outcome


@as_refusal()
def finish(context: Context) -> None:
    invocation = invocation_of(context)
    if invocation.is_building and not invocation.is_on_spark:
        drop_unused(invocation.con)
        raw_store.require_all_unchanged(invocation.con, invocation.files)


@as_refusal()
def layer_rows(context: Context, switch: str | None) -> str:
    """On Spark, a `select` of the ready input layer's table that has this model's name."""
    model = context["model"]
    return invocation_of(context).layer.select(model["name"], model["columns"].values(), switch)


@as_refusal()
def layer_files(context: Context) -> str:
    return json.dumps(invocation_of(context).layer.origin["raw_files"])


def _lineage(graph: Mapping[str, Any], model: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """A model's parents, and those of the ephemeral ones, which have no relation."""
    for name in model["depends_on"]["nodes"]:
        parent = graph["nodes"].get(name) or graph["sources"][name]
        yield parent
        if not parent["relation_name"]:
            yield from _lineage(graph, parent)


def _is_file(node: Mapping[str, Any]) -> bool:
    return node["resource_type"] == "source" and node["schema"].endswith("_files")
