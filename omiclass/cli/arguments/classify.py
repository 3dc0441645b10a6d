"""The arguments of `omiclass classify`."""

import argparse

from omiclass.cli.arguments.common import (
    CLASSIFIERS,
    FOLDERS,
    LABELS,
    MATRIX,
    add_ppc_option,
    add_run_options,
    source,
)
from omiclass.cli.arguments.files import add_file_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s TRAIN [LABELS] TEST [options]"
    parser.epilog = f"Writes CSV: sample, class, and a score or probability per class. {FOLDERS}"
    parser.add_argument(
        "matrix", metavar="TRAIN", type=source, help=f"the labelled samples; {MATRIX}"
    )
    parser.add_argument("labels", metavar="LABELS", nargs="?", type=source, help=LABELS)
    parser.add_argument("test", metavar="TEST", type=source, help="the samples to call")
    parser.add_argument(
        "--method", choices=CLASSIFIERS, default="ccm", type=str.lower, help="default: %(default)s"
    )
    add_ppc_option(parser)
    add_run_options(parser, "the calls", "a figure of the scores")
    files = add_file_options(parser)
    for name in ("train", "test"):
        text = f"only {name.upper()} has its samples in rows"
        files.add_argument(f"--transpose-{name}", action="store_true", help=text)
    files.add_argument("--test-sheet", metavar="NAME", help="like --sheet, for TEST")
