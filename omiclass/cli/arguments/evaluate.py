"""The arguments of `omiclass evaluate`."""

import argparse

from omiclass.cli.arguments.common import (
    CLASSIFIERS,
    FOLDERS,
    LABELS,
    MATRIX,
    add_ppc_option,
    add_run_options,
    source,
    whole,
)
from omiclass.cli.arguments.files import add_file_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s MATRIX [LABELS] [options]"
    parser.epilog = f"Writes CSV: one row per method and class, best method first. {FOLDERS}"
    parser.add_argument("matrix", metavar="MATRIX", type=source, help=MATRIX)
    parser.add_argument("labels", metavar="LABELS", nargs="?", type=source, help=LABELS)
    parser.add_argument(
        "--method",
        choices=CLASSIFIERS,
        action="append",
        type=str.lower,
        help="may be repeated (default: all but ppc)",
    )
    parser.add_argument(
        "--splits", metavar="N", type=whole(1), default=100, help="default: %(default)s"
    )
    add_ppc_option(parser)
    add_run_options(parser, "the table", "a figure of the balanced accuracies")
    add_file_options(parser)
