"""Make one of what a file spells in several ways: the names of features, and categories."""

from collections import defaultdict
from typing import Any
from uuid import uuid4

import duckdb
from duckdb.func import PythonUDFType

from survhouse.ingest.names import plain_name
from survhouse.ingest.undeclared_columns import stacked

_KEY = "rtrim(lower({}), '.')"


def unified_categories(
    con: duckdb.DuckDBPyConnection, rows: str, categories: dict[int, str]
) -> dict[int, str]:
    """New SQL for each column with categories such as Male and male, which take the commonest spelling."""
    if not categories:
        return {}
    respelled: dict[int, dict[str, str]] = defaultdict(dict)
    for position, key, spelling in con.execute(f"""
        select name, {_KEY.format("c0")}, first(c0 order by n desc, c0)
        from (select name, c0, count(*) as n from {stacked(rows, categories)} group by all)
        group by all having count(*) > 1
    """).fetchall():
        respelled[position][key] = spelling
    for position, spellings in respelled.items():  # in a variable, no message can quote them with the query
        con.execute(f"set variable spellings_{position} = map(?, ?)", [[*spellings], [*spellings.values()]])
    return {
        position: f"coalesce(getvariable('spellings_{position}')[{_KEY.format(sql)}], {sql})"
        for position, sql in categories.items()
        if position in respelled
    }


def plain_names_of(con: duckdb.DuckDBPyConnection, text: str) -> str:
    """SQL that applies `plain_name` to `text`, on this connection."""

    def plain_names(cells: Any) -> Any:
        import pyarrow

        encoded = cells.combine_chunks().dictionary_encode()  # so that Python sees each name once
        names = [plain_name(name) for name in encoded.dictionary.to_pylist()]
        return pyarrow.array(names, pyarrow.string()).take(encoded.indices)

    name = f"plain_name_{uuid4().hex}"  # a name can be taken only once in a database
    con.create_function(name, plain_names, ["varchar"], "varchar", type=PythonUDFType.ARROW)
    return f"nullif({name}({text}), '')"
