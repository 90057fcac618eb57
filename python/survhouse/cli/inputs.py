"""Write a built warehouse's input layer as Parquet, for Spark to build from.

    survhouse inputs eicu --out /lake/eicu
    survhouse run eicu --engine spark --inputs /lake/eicu --out tensors/eicu

The files hold patient data. docs/spark.md describes them.
"""

import argparse

from survhouse.cli.options import add_study_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", help="the data set that was built, such as eicu")
    parser.add_argument("--out", metavar="DIR", required=True, help="the folder for the Parquet files")
    add_study_option(parser)


def main(args: argparse.Namespace) -> None:
    from survhouse.spark.layer import inputs

    print(f"Wrote the input layer to {inputs(args.dataset, args.out, study=args.study)}")
