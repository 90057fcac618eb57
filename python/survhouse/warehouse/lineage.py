"""What each table was built from. The record is the table's comment, so the two change together."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any

import duckdb

from survhouse.errors import SurvhouseError
from survhouse.ingest.scan import identifier, literal
from survhouse.warehouse.connection import read_settings

SHARED = "shared"  # the schema of the tables that any study may show, named by their fingerprints
# What an export reads.
ROW_RESULTS = ("cohort", "labels", "windows", "statics", "diagnoses", "reports")
RESULTS = (
    *ROW_RESULTS,
    "attrition",
    "anomalies",
    "dropped_values",
    "features",
    "causes",
    "raw_files",
    "faults",
)
_START = '{"fingerprint":'


@dataclass
class Record:
    fingerprint: str = ""  # of the content; empty if it is not to be trusted
    parents: dict[str, str] = field(default_factory=dict)  # their fingerprints at the time
    settings: dict[str, Any] = field(default_factory=dict)  # those that its SQL read
    shared: str | None = None  # the shared table that this view keeps alive
    file: dict[str, Any] | None = None  # the raw file that it was parsed from
    is_trial: bool = False  # as from `dbt run --empty`: its rows follow from no settings

    @property
    def comment(self) -> str:
        return literal(json.dumps(asdict(self)))


class Catalog:
    """The tables and views of a warehouse, by their full names."""

    def __init__(self, con: duckdb.DuckDBPyConnection) -> None:
        self._con = con
        self._hashed: dict[str, str] = {}
        self._found = {
            name.lower(): (kind, comment or "")
            for name, kind, comment in con.execute("""
                select concat_ws('.', database_name, schema_name, table_name), 'table', comment
                from duckdb_tables()
                union all
                select concat_ws('.', database_name, schema_name, view_name), 'view', comment
                from duckdb_views() where not internal
            """).fetchall()
        }

    def kind(self, relation: str) -> str | None:
        return self._entry(relation)[0]

    def record(self, relation: str) -> Record | None:
        comment = self._entry(relation)[1]
        return Record(**json.loads(comment)) if comment.startswith(_START) else None

    def records(self) -> dict[str, Record]:
        return {name: record for name in self._found if (record := self.record(name))}

    def fingerprint(self, relation: str) -> str:
        """A seed, or a user's own model, has no record and is known by its rows."""
        if record := self.record(relation):
            return record.fingerprint
        if relation in self._hashed:
            return self._hashed[relation]
        rows = "count(*), sum(md5_number_lower(each_row::varchar)), any_value(typeof(each_row))"
        [(digest,)] = self._con.execute(f"select md5(concat({rows})) from {relation} as each_row").fetchall()
        return self._hashed.setdefault(relation, digest)

    def _entry(self, relation: str) -> tuple[str | None, str]:
        return self._found.get(relation.replace('"', "").lower(), (None, ""))


def require_current(con: duckdb.DuckDBPyConnection, tables: Iterable[str] = RESULTS) -> None:
    """Refuse unless each table follows from the study's settings, and from its parents as they now are."""
    catalog = Catalog(con)
    [(database, study)] = con.execute("select current_database(), current_schema()").fetchall()
    if not catalog.kind(f"{database}.{study}.settings") or catalog.kind(f"{database}.{study}.build"):
        raise SurvhouseError(
            f"The {database} warehouse holds no build of this release. "
            f"Build it with `survhouse run {database}`."
        )
    fault_of = fault_finder(catalog, read_settings(con))
    for table in tables:
        if fault := fault_of(".".join(map(identifier, (database, study, table)))):
            raise SurvhouseError(
                f"The table {table} is out of date: {fault}. "
                f"Build again, or run `dbt build --select +{table}`. Finished work is kept."
            )


def fault_finder(catalog: Catalog, settings: Mapping[str, Any]) -> Callable[[str], str | None]:
    """A function that says why a relation is out of date under these settings, if it is."""

    @cache
    def fault_of(relation: str) -> str | None:
        record, name = catalog.record(relation), _name(relation)
        if not record or not record.fingerprint:
            return f"{name} has not been built"
        if record.is_trial:
            return f"{name} was built with --empty or --sample"
        for setting, value in record.settings.items():
            if settings.get(setting) != value:
                return f"the setting {setting} has changed since {name} was built"
        for parent, fingerprint in record.parents.items():
            if (catalog.record(parent) or not catalog.kind(parent)) and (fault := fault_of(parent)):
                return fault
            if catalog.fingerprint(parent) != fingerprint:
                return f"{_name(parent)} has changed since {name} was built"
        return None

    return fault_of


def drop_unused(con: duckdb.DuckDBPyConnection) -> None:
    """Drop the shared tables that no study shows. A trial's are no reason to lose those that it hides."""
    records = Catalog(con).records()
    if any(record.is_trial for record in records.values()):
        return
    kept = {record.shared for record in records.values()}
    for database, schema, name in (relation.rsplit(".", 2) for relation in records):
        if schema == SHARED and name not in kept:
            con.execute(f"drop table {identifier(database)}.{SHARED}.{identifier(name)}")


def _name(relation: str) -> str:
    return relation.rpartition(".")[2].strip('"')
