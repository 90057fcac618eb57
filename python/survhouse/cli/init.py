"""Make a study: a small dbt project that has the installed survhouse as a package.

    survhouse init sepsis
    cd sepsis && survhouse run eicu --raw /data/eicu --out tensors

It holds your settings, seed rows and models. A file that is already there is kept.
docs/studies.md says what can be added.
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the study's folder, which also gives it its name")


def main(args: argparse.Namespace) -> None:
    from survhouse.new_study import init

    folder = init(args.folder)
    print(f"Made the study {folder}. Set raw_dir in its study.yml. Then, in that folder:")
    print("  survhouse run DATASET --out tensors    or    dbt build --target DATASET")
