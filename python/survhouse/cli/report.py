"""Write a report of a cohort and its scores: one HTML file that opens offline and holds only aggregates.

    survhouse report tensors --scores scores --out paper/report.html

The folder paper/report_files gets each figure as PNG and SVG, and each table as CSV and LaTeX.
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tensors", metavar="TENSORS", help="the folder of an export")
    add("--out", required=True, metavar="FILE.html", help="the page to write")
    add("--scores", metavar="DIR", help="the --out folder of `survhouse evaluate`")
    add("--sweep", metavar="DIR", help="the --out folder of `survhouse sweep`")
    add("--landmark", type=int, metavar="HOURS", help="the landmark to describe (the first)")


def main(args: argparse.Namespace) -> None:
    from survhouse.reporting import report

    page = report(**vars(args)).resolve()
    print(f"Figures and tables: {page.with_name(page.stem + '_files')}\nReport: {page}")
