"""Tune every loss on every backbone with equal budgets, and say which of the two matters more.

  survhouse sweep tensors --trials 20 --out runs/sweep

Run the same command again to resume after a kill, or several times at once to share the work.
"""

import argparse

from survhouse.cli.options import add_set_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tensors", metavar="TENSORS", help="the folder of an export")
    parser.add_argument("--out", required=True, metavar="DIR", help="gets sweep.csv and each cell's winners")
    parser.add_argument("--trials", type=int, default=150, metavar="N", help="for each cell; default: 150")
    for name, default in {
        "losses": "ipcw,likelihood,deephit",
        "backbones": "mlp,resnet,gru,transformer",
    }.items():
        parser.add_argument(
            f"--{name}", type=_names, default=default, metavar="A,B", help="default: %(default)s"
        )
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    add_set_option(parser, "epochs=50, width=64 or icd=false")


def main(args: argparse.Namespace) -> None:
    from survhouse.models.sweep import sweep

    grid = {"trials": args.trials, "losses": args.losses, "backbones": args.backbones}
    sweep(args.tensors, args.out, dict(args.set), **grid, seed=args.seed)


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()
