"""Copy Spark's results into the DuckDB warehouse, a piece at a time. No table here grows with the measurements."""

import math
import os
from collections.abc import Iterator
from typing import Any

import duckdb
import pyarrow as pa
from pyspark.sql import SparkSession
from tqdm import tqdm

from survhouse.warehouse.project import model_names

ROW_TABLES = ("cohort", "exclusions", "labels", "windows", "statics", "diagnoses", "reports")
SUMMARIES = (
    "attrition",
    "anomalies",
    "dropped_values",
    "features",
    "causes",
    "settings",
    "raw_files",
    "build",
)
ROWS_PER_PIECE = 1_000_000
ROWS_PER_REPORT = 100  # a report weighs about as much as this many other rows


def fetch(adapter: Any, con: duckdb.DuckDBPyConnection) -> None:
    """All or nothing. Earlier tables go, since they would not agree with these; parsed raw files stay."""
    schema = adapter.config.credentials.schema
    con.begin()
    built = {*model_names("inputs", "cohort", "features", "summaries"), *SUMMARIES}
    for name, kind in con.sql("select table_name, table_type from information_schema.tables").fetchall():
        if name in built:
            con.execute(f"drop {'view' if kind == 'VIEW' else 'table'} {name}")
    with (
        adapter.connection_named("fetch"),
        tqdm(desc="Fetching results", unit=" rows", unit_scale=True, delay=2, disable=None) as bar,
    ):
        for name in (*ROW_TABLES, *SUMMARIES):
            for number, query in enumerate(_pieces(adapter, schema, name)):
                piece = _rows(adapter, query)
                if number == 0:
                    con.from_arrow(piece).create(name)
                else:
                    con.from_arrow(piece).insert_into(name)
                bar.update(len(piece))
    con.commit()


def _pieces(adapter: Any, schema: str, name: str) -> Iterator[str]:
    """Queries that return each row once. A large table is first partitioned, so that each reads only its own."""
    table, pieces = f"{schema}.{name}", f"{schema}.fetched_pieces"
    limit = int(os.environ.get("SURVHOUSE_FETCH_ROWS", ROWS_PER_PIECE))
    n_rows = _rows(adapter, f"select count(*) from {table}")[0][0].as_py() if name in ROW_TABLES else 0
    n_pieces = math.ceil(n_rows * (ROWS_PER_REPORT if name == "reports" else 1) / limit)
    if n_pieces <= 1:
        yield f"select * from {table}"
        return
    adapter.execute(f"drop table if exists {pieces}")
    adapter.execute(f"""
        create table {pieces} partitioned by (piece) as
        select *, pmod(xxhash64(stay_id, landmark_hours), {n_pieces}) as piece from {table} distribute by piece
    """)
    for number in range(n_pieces):
        yield f"select * except (piece) from {pieces} where piece = {number}"
    adapter.execute(f"drop table {pieces}")


def _rows(adapter: Any, query: str) -> pa.Table:
    return SparkSession.active().sql(query).toArrow()
