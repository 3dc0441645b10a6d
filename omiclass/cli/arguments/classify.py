"""The arguments of `omiclass train` and `predict`, and of `classify`, which is both in one."""

import argparse

from omiclass.cli.arguments.common import (
    CLASSIFIERS,
    FOLDERS,
    LABELS,
    MATRIX,
    _path,
    add_method_options,
    add_output_options,
    add_run_options,
    add_seed_option,
    source,
)
from omiclass.cli.arguments.evaluate import add_groups_option
from omiclass.cli.arguments.files import add_file_options

_WRITES = "Writes CSV: sample, class, a probability for each class, and a note."
_FIGURE = "a heat map of the signature, and the reasons for one call"


def add_train_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s MATRIX [LABELS] -o MODEL [options]"
    parser.epilog = f"Prints what was trained and how well it does. {FOLDERS}"
    _add_training(parser, "MATRIX")
    add = parser.add_argument
    add("-o", "--output", metavar="MODEL", type=_path, required=True, help=".json or .json.gz")
    add("--plot", metavar="FILE", type=_path, help="save the signature, or the peaks, as a figure")
    add("--include-samples", action="store_true", help="allow a model that holds patients' values")
    add_seed_option(parser)
    add_file_options(parser)


def add_predict_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL NEW [options]"
    parser.epilog = _WRITES
    parser.add_argument("model", metavar="MODEL", type=_path, help="from 'omiclass train'")
    text = f"the samples to call; {MATRIX}; or a folder of spectra"
    parser.add_argument("test", metavar="NEW", type=source, help=text)
    parser.add_argument("--labels", type=source, help=f"known classes, for the figure; {LABELS}")
    add_output_options(parser, "the calls", _FIGURE)
    _add_calling(parser)
    add_file_options(parser)


def add_classify_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s TRAIN [LABELS] TEST [options]"
    parser.epilog = f"{_WRITES} {FOLDERS}"
    _add_training(parser, "TRAIN")
    parser.add_argument("test", metavar="TEST", type=source, help="the samples to call")
    add_run_options(parser, "the calls", _FIGURE)
    _add_calling(parser)
    files = add_file_options(parser)
    for name in ("train", "test"):
        text = f"only {name.upper()} has its samples in rows"
        files.add_argument(f"--transpose-{name}", action="store_true", help=text)
    files.add_argument("--test-sheet", metavar="NAME", help="like --sheet, for TEST")


def _add_training(parser: argparse.ArgumentParser, matrix: str) -> None:
    add = parser.add_argument
    add("matrix", metavar=matrix, type=source, help=f"the labelled samples; {MATRIX}")
    add("labels", metavar="LABELS", nargs="?", type=source, help=LABELS)
    add("--method", choices=CLASSIFIERS, type=str.lower, help="default: auto; lps with --weights")
    add_method_options(parser)
    add("--features", metavar="FILE", type=source, help="train only on the genes in this list")
    add("--weights", metavar="FILE", type=source, help="a published signature: genes and weights")
    add_groups_option(parser)
    add("--peaks", metavar="FILE", type=_path, help="with --method ppc, write its peaks here")


def _add_calling(parser: argparse.ArgumentParser) -> None:
    text = "leave a sample UNCLASS if no class has this probability, such as 0.9"
    parser.add_argument("--cut", metavar="P", type=_probability, default=0.0, help=text)
    text = "the sample whose call the figure explains (default: the first)"
    parser.add_argument("--explain", metavar="SAMPLE", help=text)


def _probability(text: str) -> float:
    try:
        if 0 <= (number := float(text)) <= 1:
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a probability from 0 to 1, such as 0.9")
