"""What one model's build takes. A table is built again only when its SQL or what that names has changed."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import duckdb

from survhouse.errors import SurvhouseError
from survhouse.warehouse.lineage import SHARED, Catalog, Record


class Step:
    """`kind` is view, table or shared: a view of a table that studies with the same SQL and parents share."""

    def __init__(
        self,
        con: duckdb.DuckDBPyConnection,
        kind: str,
        relation: str,
        sql: str,
        parents: Sequence[str] = (),
        settings: dict[str, Any] | None = None,
        is_forced: bool = False,
        is_trial: bool = False,
    ) -> None:
        self.kind, self.relation, self.sql, self.is_forced = kind, relation, sql, is_forced
        self.catalog = Catalog(con)
        self.earlier = self.catalog.record(relation)
        if self.catalog.kind(relation) and not self.earlier:
            raise SurvhouseError(
                f"survhouse needs the name {relation}, which a table or view of yours has. "
                "Rename yours with `alter table ... rename to ...`, or build under another study."
            )
        fingerprints = {parent: self.catalog.fingerprint(parent) for parent in parents}
        self.content = sql  # the same in every study that would get the same rows
        for parent, fingerprint in fingerprints.items():
            self.content = self.content.replace(parent, fingerprint)
        self.record = Record("", fingerprints, settings or {}, is_trial=is_trial)
        self.depend_on(kind)

    def depend_on(self, fact: str) -> None:
        self.content += f"\n{fact}"
        self.record.fingerprint = digest(self.content)
        if self.kind == "shared":
            name = self.relation.rpartition(".")[2].strip('"').lower()
            self.record.shared = f"{name}_{self.record.fingerprint[:16]}"

    @property
    def shared_table(self) -> str:
        return f'{self.relation.partition(".")[0]}.{SHARED}."{self.record.shared}"'

    @property
    def has_work(self) -> bool:
        found = self.catalog.record(self.shared_table) if self.kind == "shared" else self.earlier
        return (
            self.is_forced
            or not found
            or (self.kind != "shared" and found.fingerprint != self.record.fingerprint)
        )

    def statements(self) -> list[str]:
        """For one transaction. There are none if all is as it should be."""
        if self.kind != "shared":
            return self.placing(self.kind, self.sql if self.has_work else None)
        work = [
            f"create or replace table {self.shared_table} as {self.sql}\n",
            f"comment on table {self.shared_table} is {Record(self.record.fingerprint).comment}",
        ]
        return (work if self.has_work else []) + self.showing(f"select * from {self.shared_table}")

    def showing(self, sql: str) -> list[str]:
        is_shown = self.earlier and self.earlier.fingerprint == self.record.fingerprint
        return self.placing("view", None if is_shown else sql)

    def placing(self, kind: str, sql: str | None) -> list[str]:
        statements = []
        if sql and (existing := self.catalog.kind(self.relation)):
            statements.append(f"drop {existing} {self.relation}")
        if sql:
            statements.append(f"create {kind} {self.relation} as {sql}\n")
        if sql or self.record != self.earlier:
            statements.append(f"comment on {kind} {self.relation} is {self.record.comment}")
        return statements


def distrust(con: duckdb.DuckDBPyConnection, view: str) -> None:
    """Mark a view as out of date. It keeps its shared table."""
    if record := Catalog(con).record(view):
        con.execute(f"comment on view {view} is {replace(record, fingerprint='').comment}")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
