"""Apply a saved model, with the preprocessing that it was fitted with, to another warehouse.

  survhouse train tensors/eicu --out runs/eicu
  survhouse predict runs/eicu mimiciv --out runs/eicu-on-mimiciv
  survhouse evaluate tensors/mimiciv runs/eicu-on-mimiciv/predictions.npz --out scores

Features and categories match by name; absent ones are masked and listed. The warehouse must have the
model's outcome, horizon and windows.
"""

import argparse

from survhouse.cli.options import add_study_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("saved", metavar="TRAINED", help="the --out folder of `survhouse train`")
    parser.add_argument(
        "dataset", metavar="DATASET", help="the warehouse in $SURVHOUSE_HOME, such as mimiciv"
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="gets predictions.npz")
    parser.add_argument(
        "--split", default="test", choices=["train", "val", "test", "all"], help="default: test"
    )
    add_study_option(parser)
    parser.add_argument("--model", metavar="FILE.py:Class", help="the code of a saved model of your own")


def main(args: argparse.Namespace) -> None:
    from survhouse.models.predicting import predict

    predict(args.saved, args.dataset, args.out, split=args.split, study=args.study, model=args.model)
