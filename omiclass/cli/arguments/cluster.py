"""The arguments of `omiclass cluster`."""

import argparse
from os.path import expanduser

from omiclass.cli.arguments.common import (
    LABELS,
    MATRIX,
    add_run_options,
    source,
    whole,
)
from omiclass.cli.arguments.files import add_file_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s MATRIX [options]"
    parser.epilog = (
        "Writes CSV: sample, cluster (numbered from 0), firmness (0 to 1), outlier. "
        "Without -k, the evidence for each number of clusters goes to stderr."
    )
    parser.add_argument("matrix", metavar="MATRIX", type=source, help=MATRIX)
    parser.add_argument(
        "-k", "--clusters", metavar="N", type=whole(1), help="how many (default: estimated)"
    )
    parser.add_argument("--labels", type=source, help=f"known classes to compare with; {LABELS}")
    parser.add_argument("--scale", action="store_true", help="for features in different units")
    parser.add_argument(
        "--normalize",
        choices=("auto", "always", "never"),
        default="auto",
        help="take logs and match quantiles (default: auto, where the data call for it)",
    )
    parser.add_argument(
        "--markers", metavar="FILE", type=expanduser, help="write each cluster's marker genes here"
    )
    add_run_options(parser, "the clusters", "a heat map of the clusters, with any evidence for k")
    add_file_options(parser)
