"""Write synthetic files in a data set's real layout, with the true risk of every stay.

No row comes from a real patient. The same arguments give the same bytes. Files that synth did not
write are never replaced.

Example:
  survhouse synth eicu --stays 5000 --out raw
  survhouse run eicu --raw raw --out tensors
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="DATASET", help="mimiciv, eicu or mcmed")
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder to write")
    parser.add_argument(
        "--stays",
        type=int,
        default=2000,
        metavar="N",
        help="default %(default)s; the real data sets have 94458, 200859 and 118385",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default %(default)s")


def main(args: argparse.Namespace) -> None:
    from survhouse.synthetic import synth

    out = synth(args.dataset, args.out, args.stays, args.seed)
    print(f"Wrote {args.stays:,} synthetic {args.dataset} stays to {out}.")
    print(f"Their true risks are in {out / 'true_risks'}.")
