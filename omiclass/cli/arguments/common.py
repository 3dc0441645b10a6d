"""Options and types of argument that several commands share."""

import argparse
import os.path
from collections.abc import Callable

from rbase_py.plumbing.files import STDIN

CLASSIFIERS = {
    "auto": "AutoClassifier",
    "ccm": "CCMClassifier",
    "lps": "LPSClassifier",
    "prps": "PRPSClassifier",
    "ps": "PSClassifier",
    "plsda": "PLSDAClassifier",
    "ppc": "PPCClassifier",
}
EXPRESSION_METHODS = [method for method in CLASSIFIERS if method != "ppc"]
_WORDS = {"true": True, "false": False, "none": None}

MATRIX = (
    "genes in rows, samples in columns: CSV, TSV, xlsx, GCT, GEO series matrix, h5ad, parquet "
    "or rds, gzipped or not"
)
LABELS = "a sample sheet, with a column of sample names and one of classes"
FOLDERS = (
    "Folders of spectra may take the place of matrices. LABELS can then be left "
    "out if the labelled spectra lie in CLASS/FILE or CLASS/BATCH/FILE."
)


def add_method_options(parser: argparse.ArgumentParser) -> None:
    for flag, text in {
        "--set": "a setting of the method, such as top_n=50, method=spearman or normalize=always",
        "--ppc": "a setting of --method ppc alone, such as mz_min=1500",
    }.items():
        parser.add_argument(
            flag,
            metavar="NAME=VALUE",
            type=_setting,
            action="append",
            default=[],
            help=f"{text}; may be repeated",
        )
    parser.add_argument(
        "--subfolders",
        choices=["batches", "replicates"],
        help="what the folders within each class of spectra hold, where their names leave it open",
    )


def add_output_options(parser: argparse.ArgumentParser, table: str, figure: str) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", type=_output, help=f"write {table} here, not to stdout")
    add("--plot", metavar="FILE", type=_path, help=f"save, as .png, .pdf or .svg, {figure}")


def add_seed_option(parser: argparse.ArgumentParser) -> None:
    text = "other random draws; runs repeat either way"
    parser.add_argument("--seed", metavar="N", type=whole(0), help=text)


def add_run_options(parser: argparse.ArgumentParser, table: str, figure: str) -> None:
    add_output_options(parser, table, figure)
    add_seed_option(parser)
    text = "processes for splits and chains; -1: all cores"
    parser.add_argument("--jobs", metavar="N", type=_jobs, default=1, help=text)


def _path(text: str) -> str:
    return os.path.expanduser(text)  # noqa: PTH111 (pathlib fails on a name such as ~old.csv)


def source(text: str) -> str:
    return STDIN if text == "-" else _path(text)


def _output(text: str) -> str | None:
    return None if text in ("-", "/dev/stdout") else _path(text)


def _setting(text: str) -> tuple[str, object]:
    name, _, value = text.partition("=")
    if not (name and value):
        raise argparse.ArgumentTypeError(f"{text!r} is not like top_n=50")
    if (word := value.lower()) in _WORDS:
        return name, _WORDS[word]
    try:
        return name, int(value) if value.isdecimal() else float(value)
    except ValueError:
        return name, value


def whole(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and int(text) >= least):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least {least}")
        return int(text)

    return parse


def _jobs(text: str) -> int:
    return -1 if text == "-1" else whole(1)(text)
