"""Fit a model on an export, and write its predictions for the test rows.

  survhouse train tensors --out runs/blend
  survhouse train tensors --model gru --loss likelihood --set width=128 --out runs/gru

Models:
  blend                          the default: a boosted and an additive hazard, mixed
  mlp, resnet, gru, transformer  networks, each of which takes any --loss
  aalen-johansen, cox, forest, deephit, deepsurv, boosted   baselines
  FILE.py:Class                  your own (see docs/models.md)
"""

import argparse

from survhouse.cli.options import add_set_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tensors", metavar="TENSORS", help="the folder of an export")
    parser.add_argument(
        "--out", required=True, metavar="DIR", help="gets predictions.npz and the saved model"
    )
    parser.add_argument("--model", default="blend", metavar="NAME", help="default: %(default)s")
    parser.add_argument(
        "--loss", metavar="NAME", help="for a network: ipcw (the default), likelihood or deephit"
    )
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    add_set_option(parser, "learning_rate=0.01, device=cpu, icd=false or radiology=false")


def main(args: argparse.Namespace) -> None:
    from survhouse.models.training import train

    settings = dict(args.set) | ({"loss": args.loss} if args.loss else {})
    train(args.tensors, args.out, args.model, settings, seed=args.seed)
