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
    spark = parser.add_argument_group("Spark (docs/spark.md)")
    spark.add_argument(
        "--engine", choices=["duckdb", "spark"], default="duckdb", help="what builds the models after staging"
    )
    spark.add_argument(
        "--inputs", metavar="PLACE", help="in place of --raw: a ready input layer's folder, URL or schema"
    )
    spark.add_argument(
        "--profiles-dir",
        metavar="DIR",
        help="the folder of a profiles.yml for your cluster; default: local mode",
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
        engine=args.engine,
        inputs=args.inputs,
        profiles_dir=args.profiles_dir,
    )
