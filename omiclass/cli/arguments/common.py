"""Options and types of argument that several commands share."""

import argparse
import os.path
from collections.abc import Callable

from rbase_py.files import STDIN

CLASSIFIERS = {
    "ccm": "CCMClassifier",
    "lps": "LPSClassifier",
    "prps": "PRPSClassifier",
    "ps": "PSClassifier",
    "plsda": "PLSDAClassifier",
    "ppc": "PPCClassifier",
}
EXPRESSION_METHODS = [method for method in CLASSIFIERS if method != "ppc"]

MATRIX = (
    "genes in rows, samples in columns: CSV, TSV, xlsx, GCT, GEO series matrix, rds or rda, "
    "gzipped or not"
)
LABELS = "a sample sheet, with a column of sample names and one of classes"
FOLDERS = (
    "With --method ppc, give folders of spectra instead of matrices. LABELS can then be left "
    "out if the labelled spectra lie in CLASS/FILE or CLASS/BATCH/FILE."
)


def add_ppc_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ppc",
        metavar="NAME=NUMBER",
        type=_setting,
        action="append",
        default=[],
        help="a setting of --method ppc, such as span=51 or mz_min=1500; may be repeated",
    )


def add_run_options(parser: argparse.ArgumentParser, table: str, figure: str) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", type=_output, help=f"write {table} here, not to stdout")
    add("--plot", metavar="FILE", type=_path, help=f"save, as .png, .pdf or .svg, {figure}")
    add("--seed", metavar="N", type=whole(0), help="other random draws; runs repeat either way")
    add(
        "--jobs",
        metavar="N",
        type=_jobs,
        default=1,
        help="processes for splits and chains; -1: all cores",
    )


def _path(text: str) -> str:
    return os.path.expanduser(text)  # noqa: PTH111 (pathlib fails on a name such as ~old.csv)


def source(text: str) -> str:
    return STDIN if text == "-" else _path(text)


def _output(text: str) -> str | None:
    return None if text in ("-", "/dev/stdout") else _path(text)


def _setting(text: str) -> tuple[str, float]:
    name, _, number = text.partition("=")
    try:
        return name, int(number) if number.isdecimal() else float(number)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like span=51") from None


def whole(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and int(text) >= least):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least {least}")
        return int(text)

    return parse


def _jobs(text: str) -> int:
    return -1 if text == "-1" else whole(1)(text)
