"""The arguments of `omiclass evaluate`."""

import argparse
from os.path import expanduser

from omiclass.cli.arguments.common import (
    CLASSIFIERS,
    FOLDERS,
    LABELS,
    MATRIX,
    add_method_options,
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
        help="may be repeated (default: all that suit the data)",
    )
    add = parser.add_argument
    add(
        "--splits",
        metavar="N",
        type=whole(1),
        help="rounded up to whole rounds of folds (default: 20, or 5 for over 500 patients)",
    )
    add_groups_option(parser)
    add("--test", metavar="MATRIX", type=source, help="a second cohort to test on, without splits")
    add("--test-labels", metavar="FILE", type=source, help="its sample sheet (default: LABELS)")
    add_method_options(parser)
    add_run_options(parser, "the table", "the ranking, and the best method's calls")
    add("--predictions", metavar="FILE", type=expanduser, help="write the held-out calls here")
    files = add_file_options(parser)
    for name, which in {"train": "MATRIX", "test": "--test"}.items():
        text = f"only {which} has its samples in rows"
        files.add_argument(f"--transpose-{name}", action="store_true", help=text)
    files.add_argument("--test-sheet", metavar="NAME", help="like --sheet, for --test")


def add_groups_option(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--groups",
        metavar="COLUMN",
        help="the sample sheet's column of patients or batches, whose samples are never split; "
        "near copies, and a column that plainly names the patient, count in any case",
    )
    either.add_argument("--no-groups", action="store_true", help="take all samples as independent")
