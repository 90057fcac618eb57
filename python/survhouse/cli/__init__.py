"""The `survhouse` command. Each module here parses one command's arguments and calls its function."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from survhouse.errors import SurvhouseError

COMMANDS = {
    "init": "make a study: a small dbt project for your own settings, seeds and models",
    "run": "check the raw files, build the warehouse and export tensors",
    "check": "say in seconds what is missing or wrong in the raw files",
    "sql": "query a warehouse, read-only",
    "inputs": "write a warehouse's input layer as Parquet, for Spark",
    "synth": "write synthetic files in a data set's real layout",
    "train": "fit a model and predict the test rows",
    "sweep": "tune every loss on every backbone, with equal budgets",
    "predict": "apply a saved model to another warehouse",
    "evaluate": "score predictions, with intervals",
    "report": "write a shareable report of a cohort and its scores",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="survhouse",
        description="From raw hospital records to survival tensors, models and scores.",
        epilog="To try it: survhouse synth eicu --out raw && survhouse run eicu --raw raw --out tensors",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary, add_help=False)
    name = parser.parse_args(argv[:1]).command
    return execute(import_module(f"survhouse.cli.{name}"), f"survhouse {name}", argv[1:])


def execute(command: ModuleType, prog: str, argv: Sequence[str]) -> int:
    """Run a module that has `add_arguments(parser)` and `main(args)`; its docstring is the help."""
    parser = argparse.ArgumentParser(
        prog=prog, description=command.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    command.add_arguments(parser)
    try:
        command.main(parser.parse_args(argv))
    except (SurvhouseError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. Run the same command again to go on.", file=sys.stderr)
        return 130
    return 0
