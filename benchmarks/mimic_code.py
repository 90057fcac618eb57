"""Load MIMIC-IV into DuckDB and derive our concepts with mimic-code's own SQL. pipeline.py times it.

    python benchmarks/mimic_code.py CHECKOUT RAW DATABASE

It does what mimic-code's build_mimic.sh does, less every table and concept that ours do not call for.
"""

import re
import sys
from pathlib import Path

import duckdb

CONCEPTS = [
    *("norepinephrine_equivalent_dose", "ventilation", "rrt", "antibiotic", "urine_output"),
    *("sofa", "kdigo_stages", "sepsis3", "sapsii", "oasis", "charlson"),
]


def scripts(checkout: Path) -> list[str]:
    """The SQL of CONCEPTS and of all that they read, in mimic-code's order."""
    folder = checkout / "mimic-iv/concepts_duckdb"
    wanted, chosen = set(CONCEPTS), []
    for name in reversed(re.findall(r"^\.read (\S+)", (folder / "duckdb.sql").read_text(), re.MULTILINE)):
        if Path(name).stem in wanted:
            chosen.append((folder / name).read_text())
            wanted |= set(re.findall(r"mimiciv_derived\.(\w+)", chosen[-1]))
    return chosen[::-1]


def tables(checkout: Path) -> dict[str, str]:
    """The schema of each raw table that those scripts read."""
    found = re.findall(r"(mimiciv_(?:hosp|icu))\.(\w+)", " ".join(scripts(checkout)))
    return {name: schema for schema, name in sorted(found)}


def file_of(table: str, raw: Path) -> Path:
    return next(raw.rglob(f"{table}.csv*"))


def build(checkout: Path, raw: Path, database: Path) -> None:
    schema = (checkout / "mimic-iv/buildmimic/postgres/create.sql").read_text()
    with duckdb.connect(database) as con:
        con.execute(re.sub(r"(?<=TIMESTAMP)\(\d+\)|NOT NULL", "", schema))
        for table, schema in tables(checkout).items():
            con.execute(
                f"""copy {schema}.{table} from ? (header, delim ',', quote '"', escape '"')""",
                [str(file_of(table, raw))],
            )
        for script in scripts(checkout):
            con.execute(script)


if __name__ == "__main__":
    build(*map(Path, sys.argv[1:]))
