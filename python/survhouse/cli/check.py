"""Say in seconds what is missing or wrong, before a long build.

    survhouse check mimiciv --raw /data/mimiciv/3.1

Checks the settings, and each file that they need: its presence, columns and first rows.
Small files are verified and parsed whole; the build does that for the large ones.
If all are small, a trial build in a temporary folder says which stays and values would be left out.
"""

import argparse

from survhouse.cli.options import add_raw_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_raw_options(parser)


def main(args: argparse.Namespace) -> None:
    from survhouse.settings.config import gather
    from survhouse.warehouse.check import check
    from survhouse.warehouse.trial import trial

    settings = gather(args.dataset, dict(args.set), args.preset, args.config).sql
    print(*check(args.dataset, args.raw, settings), sep="\n", flush=True)
    print(*trial(args.dataset, args.raw, settings), "Ready to build.", sep="\n")
