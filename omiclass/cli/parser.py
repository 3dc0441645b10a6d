"""The commands' arguments and help."""

import argparse
from collections.abc import Callable

from omiclass import __version__

CLASSIFIERS = {
    "ccm": "CCMClassifier",
    "lps": "LPSClassifier",
    "prps": "PRPSClassifier",
    "ps": "PSClassifier",
    "plsda": "PLSDAClassifier",
    "ppc": "PPCClassifier",
}
EXPRESSION_METHODS = [method for method in CLASSIFIERS if method != "ppc"]

_MATRIX = (
    "genes in rows, samples in columns: CSV, TSV, xlsx, GCT or GEO series matrix, gzipped or not"
)
_LABELS = "a sample sheet, with a column of sample names and one of classes"
_FOLDERS = (
    "With --method ppc, give folders of spectra instead of matrices. LABELS can then be left "
    "out if the labelled spectra lie in CLASS/FILE or CLASS/BATCH/FILE."
)


def build_parser() -> argparse.ArgumentParser:
    """The parser of the whole command line."""
    parser = argparse.ArgumentParser(
        prog="omiclass",
        description="Classify samples from gene expression or mass spectra.",
        epilog="Start with 'omiclass demo'. 'omiclass COMMAND --help' explains a command.",
    )
    parser.add_argument("--version", action="version", version=f"omiclass {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary, add_arguments in (
        ("demo", "try every method on the public data that comes with omiclass", _demo),
        ("classify", "train on labelled samples and call the class of new ones", _classify),
        ("evaluate", "compare the methods by repeated hold-out", _evaluate),
        ("cluster", "find groups among unlabelled samples", _cluster),
    ):
        add_arguments(
            commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        )
    return parser


def _demo(parser: argparse.ArgumentParser) -> None:
    _add_run_options(parser, "the table", "the figure (default: %(default)s)")
    parser.set_defaults(plot="omiclass-demo.png")


def _classify(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"Writes CSV: sample, class, and a score or probability per class. {_FOLDERS}"
    parser.add_argument("matrix", metavar="TRAIN", help=f"the labelled samples; {_MATRIX}")
    parser.add_argument("labels", metavar="LABELS", nargs="?", help=_LABELS)
    parser.add_argument("test", metavar="TEST", help="the samples to call")
    parser.add_argument(
        "--method", choices=CLASSIFIERS, default="ccm", type=str.lower, help="default: %(default)s"
    )
    _add_run_options(parser, "the calls", "a figure of the scores")
    files = _add_file_options(parser)
    for name in ("train", "test"):
        text = f"only {name.upper()} has its samples in rows"
        files.add_argument(f"--transpose-{name}", action="store_true", help=text)


def _evaluate(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"Writes CSV: one row per method and class, best method first. {_FOLDERS}"
    parser.add_argument("matrix", metavar="MATRIX", help=_MATRIX)
    parser.add_argument("labels", metavar="LABELS", nargs="?", help=_LABELS)
    parser.add_argument(
        "--method",
        choices=CLASSIFIERS,
        action="append",
        type=str.lower,
        help="may be repeated (default: all but ppc)",
    )
    parser.add_argument(
        "--splits", metavar="N", type=_whole(1), default=100, help="default: %(default)s"
    )
    _add_run_options(parser, "the table", "a figure of the balanced accuracies")
    _add_file_options(parser)


def _cluster(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Writes CSV: sample, cluster (numbered from 0)."
    parser.add_argument("matrix", metavar="MATRIX", help=_MATRIX)
    parser.add_argument(
        "-k", "--clusters", metavar="N", type=_whole(1), help="how many (default: estimated)"
    )
    parser.add_argument("--labels", help=f"known classes to compare with; {_LABELS}")
    parser.add_argument("--scale", action="store_true", help="for features in different units")
    _add_run_options(parser, "the clusters", "a heat map of how often samples cluster together")
    _add_file_options(parser)


def _add_run_options(parser: argparse.ArgumentParser, table: str, figure: str) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help=f"write {table} here instead of to stdout")
    add("--plot", metavar="FILE", help=f"save, as .png, .pdf or .svg, {figure}")
    add("--seed", metavar="N", type=_whole(0), help="other random draws; runs repeat either way")
    add(
        "--jobs",
        metavar="N",
        type=_jobs,
        default=1,
        help="processes for splits and chains; -1: all cores",
    )


def _add_file_options(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("reading files")
    add = group.add_argument
    add("--column", metavar="HEADING", help="the sample sheet's column of classes")
    add("--samples", metavar="HEADING", help="the sample sheet's column of sample names")
    add("--collapse", metavar="HOW", help="combine repeated genes: mean, median, max, sum or first")
    add("--decimal", metavar="MARK", help="'.' or ',', where a file leaves it in doubt")
    add("--encoding", metavar="NAME", help="for text that is not UTF-8, UTF-16 or Windows-1252")
    add("--sheet", metavar="NAME", help="the sheet of a workbook that holds a matrix")
    add("--labels-sheet", metavar="NAME", help="the sheet of a workbook that holds the labels")
    add("--transpose", action="store_true", help="every matrix has its samples in rows")
    return group


def _whole(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and int(text) >= least):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least {least}")
        return int(text)

    return parse


def _jobs(text: str) -> int:
    return -1 if text == "-1" else _whole(1)(text)
