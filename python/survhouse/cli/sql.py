"""Query a warehouse, read-only. Without a query, open a prompt or read standard input.

    survhouse sql eicu "select * from attrition"
    survhouse sql eicu "select * from cohort" --out cohort.parquet

Tables: settings, cohort, exclusions, attrition, labels, hourly, windows, statics, diagnoses,
dropped_values and more; see docs/tables.md.
"""

import argparse
import sys
from contextlib import suppress

from survhouse.cli.options import add_study_option
from survhouse.errors import SurvhouseError

SHOWN_ROWS = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", help="the data set that was built, such as eicu")
    parser.add_argument("query", nargs="?", help="a query in DuckDB's SQL")
    parser.add_argument("--out", metavar="FILE", help="write all rows to a .csv or .parquet file")
    add_study_option(parser)


def main(args: argparse.Namespace) -> None:
    from survhouse.warehouse.query import sql

    if args.query is None and sys.stdin.isatty() and not args.out:
        _prompt(args.dataset, args.study)
    elif args.out:
        sql(args.dataset, args.query or sys.stdin.read(), out=args.out, study=args.study)
    else:
        _show(args.dataset, args.query or sys.stdin.read(), args.study)


def _show(dataset: str, query: str, study: str | None) -> None:
    from survhouse.warehouse.query import result_of

    with result_of(dataset, query, study=study) as result:
        result.show(max_rows=SHOWN_ROWS, max_width=None if sys.stdout.isatty() else 10_000)


def _prompt(dataset: str, study: str | None) -> None:
    from survhouse.warehouse.query import sql

    with suppress(ImportError):
        import readline  # noqa: F401  (line editing; the history is not saved, since it may hold ids)

    sql(dataset, "select 1", study=study)
    print("End each query with `;`. Try `show tables;`. Ctrl-D or `quit` leaves.")
    query = ""
    while True:
        try:
            query += input(f"{'...' if query else dataset:>{len(dataset)}}> ") + "\n"
            if query.strip(" .;\n").lower() in ("quit", "exit"):
                return
            if query.rstrip().endswith(";"):
                _show(dataset, query, study)
            elif query.strip():
                continue
        except EOFError:
            print()
            return
        except KeyboardInterrupt:
            print()
        except SurvhouseError as error:
            print(f"error: {error}", file=sys.stderr)
        query = ""
