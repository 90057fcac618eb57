"""Make one of what a file spells in several ways: the names of features, and categories."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

import duckdb
from duckdb.func import FunctionNullHandling, PythonUDFType

from survhouse.ingest.column_reader import ColumnReader
from survhouse.ingest.names import plain_name
from survhouse.ingest.scan import literal
from survhouse.ingest.undeclared_columns import stacked

_KEY = "rtrim(lower({}), '.')"


def unified_categories(
    con: duckdb.DuckDBPyConnection, rows: str, columns: Sequence[ColumnReader], categories: dict[int, str]
) -> dict[int, str]:
    """New SQL for each column with categories such as Male and male, which take the commonest spelling."""
    if not categories:
        return {}
    cells = stacked(rows, {position: columns[position].written for position in categories})
    category = ColumnReader(0, "varchar", columns[0].conventions).category()
    respelled: dict[int, dict[str, str]] = defaultdict(dict)
    for position, key, spelling in con.execute(f"""
        with written as (select name, c0, count(*) as n from {cells} group by all),
        spelled as (select name, {category} as spelling, sum(n) as n from written group by all)
        select name, {_KEY.format("spelling")}, first(spelling order by n desc, spelling)
        from spelled group by all having count(*) > 1
    """).fetchall():
        respelled[position][key] = spelling
    for position, spellings in respelled.items():  # in a variable, no message can quote them with the query
        con.execute(f"set variable spellings_{position} = map(?, ?)", [[*spellings], [*spellings.values()]])
    return {
        position: f"coalesce(getvariable('spellings_{position}')[{_KEY.format(sql)}], {sql})"
        for position, sql in categories.items()
        if position in respelled
    }


def plain_names_of(con: duckdb.DuckDBPyConnection, first_rows: str, text: str) -> str:
    """SQL that applies `plain_name` to `text`. Only names that the first rows lack call Python as it runs."""

    def plain_names(cells: Any) -> Any:
        import pyarrow

        encoded = cells.combine_chunks().dictionary_encode()  # so that Python sees each name once
        names = [plain_name(name) or None for name in encoded.dictionary.to_pylist()]
        return pyarrow.array(names, pyarrow.string()).take(encoded.indices)

    function = f"plain_name_{uuid4().hex}"  # a name can be taken only once in a database
    con.create_function(
        function,
        plain_names,
        ["varchar"],
        "varchar",
        type=PythonUDFType.ARROW,
        null_handling=FunctionNullHandling.SPECIAL,
    )
    found = con.execute(f"select distinct {text} from {first_rows} where {text} notnull").fetchall()
    known = {
        literal(name): literal(plain_name(name))
        for (name,) in found
        if name.isprintable() and plain_name(name)
    }
    if not known:
        return f"{function}({text})"
    number = f"enum_code(try_cast({text} as enum({', '.join(known)})))::integer + 1"
    return f"coalesce([{', '.join(known.values())}][{number}], {function}({text}))"
