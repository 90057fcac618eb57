"""Turn a built warehouse into tensors, fitting everything on training rows alone.

    python -m export_tensors --dataset eicu --out tensors/eicu --set dynamic_method=forward_fill

The warehouse is $SURVHOUSE_HOME/DATASET.duckdb, by default in ./warehouse.
"""

import argparse

from survhouse.cli.options import add_set_option, add_study_option
from survhouse.settings.export import ExportSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dataset", required=True, help="the data set that was built, such as eicu")
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder to write")
    add_study_option(parser)
    add_set_option(parser, "n_time_bins=20")
    defaults = "\n".join(f"  {name}={value}" for name, value in ExportSettings())
    parser.epilog = f"settings and their defaults:\n{defaults}"


def main(args: argparse.Namespace) -> None:
    from survhouse.exporting import export

    export(args.dataset, args.out, dict(args.set), study=args.study)
