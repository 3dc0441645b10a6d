"""The arguments of `omiclass cluster`."""

import argparse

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
    parser.epilog = "Writes CSV: sample, cluster (numbered from 0)."
    parser.add_argument("matrix", metavar="MATRIX", type=source, help=MATRIX)
    parser.add_argument(
        "-k", "--clusters", metavar="N", type=whole(1), help="how many (default: estimated)"
    )
    parser.add_argument("--labels", type=source, help=f"known classes to compare with; {LABELS}")
    parser.add_argument("--scale", action="store_true", help="for features in different units")
    add_run_options(parser, "the clusters", "a heat map of how often samples cluster together")
    add_file_options(parser)
