"""Check the raw files, build the warehouse with dbt and export tensors.

    survhouse run eicu --raw /data/eicu --out tensors/eicu --set outcome=death_or_discharge

Raw files are parsed once: a second run with other settings reads none of them.
The warehouse is $SURVHOUSE_HOME/DATASET.duckdb, by default in ./warehouse.
docs/settings.md lists every setting.
"""

import argparse

from survhouse.cli.options import add_raw_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_raw_options(parser)
    parser.add_argument("--out", metavar="DIR", help="the folder for the tensors")
    parser.add_argument(
        "--full-refresh", action="store_true", help="read the raw files again, changed or not"
    )


def main(args: argparse.Namespace) -> None:
    from survhouse.pipeline import run

    run(
        args.dataset,
        args.raw,
        args.out,
        dict(args.set),
        preset=args.preset,
        config=args.config,
        full_refresh=args.full_refresh,
    )
