"""Copy Spark's results into the DuckDB warehouse, a piece at a time. The measurements stay where they are."""

import math
import os
from collections.abc import Iterator
from typing import Any

import duckdb
import pyarrow as pa
from pyspark.sql import SparkSession
from tqdm import tqdm

from survhouse.settings.project import model_names
from survhouse.warehouse.connection import read_settings
from survhouse.warehouse.lineage import RESULTS, ROW_RESULTS, Catalog, Record

_ROW_TABLES = (*ROW_RESULTS, "exclusions", "int_outcomes")
_ROWS_PER_PIECE = 1_000_000
_ROWS_PER_REPORT = 100  # a report weighs about as much as this many other rows


def fetch(adapter: Any, con: duckdb.DuckDBPyConnection, study: str) -> None:
    """All or nothing. Earlier models go, since they would not agree with these; parsed raw files stay."""
    schema = adapter.config.credentials.schema
    con.begin()
    [(database,)] = con.sql("select current_database()").fetchall()
    con.execute(f'create schema if not exists "{study}"; use "{database}"."{study}"')
    con.execute(f'drop table if exists "{database}"."{study}".settings')
    catalog = Catalog(con)
    for name in model_names("*"):
        if catalog.record(f"{database}.{study}.{name}"):
            con.execute(f'drop {catalog.kind(f"{database}.{study}.{name}")} "{database}"."{study}".{name}')
    with (
        adapter.connection_named("fetch"),
        tqdm(desc="Fetching results", unit=" rows", unit_scale=True, delay=2, disable=None) as bar,
    ):
        for name in (*RESULTS, "exclusions", "int_outcomes", "comparators", "settings"):
            columns = _cursor(adapter, f"describe query select * from {schema}.{name}").fetchall()
            con.execute(f"create table {name} ({', '.join(f'{row[0]} {row[1]}' for row in columns)})")
            names = [row[0] for row in columns]
            for source in _pieces(adapter, schema, name):
                piece = _rows(adapter, names, source)
                con.from_arrow(piece).insert_into(name)
                bar.update(len(piece))
    record = Record("from Spark", settings=read_settings(con))  # out of date once any setting changes
    for name in (*RESULTS, "exclusions"):
        con.execute(f"comment on table {name} is {record.comment}")
    con.commit()


def _pieces(adapter: Any, schema: str, name: str) -> Iterator[str]:
    """`from` clauses that hold each row once. A large table is partitioned, so that no row is read twice."""
    table, pieces = f"{schema}.{name}", f"{schema}.fetched_pieces"
    n_rows = _cursor(adapter, f"select count(*) from {table}").fetchall()[0][0] if name in _ROW_TABLES else 0
    limit = int(os.environ.get("SURVHOUSE_FETCH_ROWS", _ROWS_PER_PIECE))
    n_pieces = math.ceil(n_rows * (_ROWS_PER_REPORT if name == "reports" else 1) / limit)
    if n_pieces <= 1:
        yield table
        return
    adapter.execute(f"drop table if exists {pieces}")
    adapter.execute(f"""
        create table {pieces} partitioned by (piece) as
        select *, pmod(xxhash64(stay_id, landmark_hours), {n_pieces}) as piece
        from {table}
        distribute by piece
    """)
    for number in range(n_pieces):
        yield f"{pieces} where piece = {number}"
    adapter.execute(f"drop table {pieces}")


def _rows(adapter: Any, names: list[str], source: str) -> pa.Table:
    query = f"select {', '.join(names)} from {source}"
    if adapter.config.credentials.method == "session":  # the one method that can skip Python's rows
        return SparkSession.active().sql(query).toArrow()
    rows = _cursor(adapter, query).fetchall()
    return pa.table({name: [row[place] for row in rows] for place, name in enumerate(names)})


def _cursor(adapter: Any, query: str) -> Any:
    return adapter.connections.add_query(query, auto_begin=False)[1]
