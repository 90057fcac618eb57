"""Score models' predictions against an export, with paired bootstrap intervals.

    survhouse evaluate tensors cox/predictions.npz mine.npz --times 48,120 --out scores

Each file is an .npz of stay_ids (N), times (J, hours from the start of the stay) and cif (N, causes, J), with
landmarks (N) where the export has several. It prints a comparison, and writes every metric to metrics.csv.
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.argument_default = argparse.SUPPRESS  # `evaluate` holds the defaults
    add = parser.add_argument
    add("tensors", metavar="TENSORS", help="the folder of an export")
    add("predictions", nargs="+", metavar="PREDICTIONS", help="a file for each model, or its folder")
    add("--out", metavar="DIR", help="the folder for metrics.csv and the other tables")
    add(
        "--goal",
        help="what ranks the models: probability (the default), ranking, time, calibration or decision",
    )
    add(
        "--times", type=_names, metavar="H,H", help="hours for AUC, calibration and net benefit (the horizon)"
    )
    add("--threshold", type=float, metavar="RISK", help="the risk at which you would act (0.1)")
    add("--by", type=_names, action="extend", metavar="COLUMN", help="also score subgroups, such as sex,race")
    add("--split", help="test (the default), val, train, or all to validate on another hospital's export")
    add("--horizon", type=float, metavar="HOURS", help="score up to this hour (the export's horizon)")
    add(
        "--censoring",
        metavar="MODEL",
        help="km (the default), or cox to let censoring depend on the features",
    )
    add("--resamples", type=int, metavar="N", help="for the intervals; 0 gives none (1000)")
    add("--bootstrap-by", metavar="UNIT", help="what is resampled: patient (the default) or hospital")
    add("--seed", type=int, help="of the resamples (0)")
    add("--ignore-unknown-stays", action="store_true", help="allow stays that the export does not have")


def main(args: argparse.Namespace) -> None:
    from survhouse.evaluation import evaluate

    print(evaluate(**vars(args)))
    if "out" in args:
        print(f"\nEvery metric is in {args.out}/metrics.csv")


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()
