"""The commands' arguments and help."""

import argparse
import os.path
from collections.abc import Callable, Sequence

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
    "genes in rows, samples in columns: CSV, TSV, xlsx, GCT, GEO series matrix, rds or rda, "
    "gzipped or not"
)
_LABELS = "a sample sheet, with a column of sample names and one of classes"
_FOLDERS = (
    "With --method ppc, give folders of spectra instead of matrices. LABELS can then be left "
    "out if the labelled spectra lie in CLASS/FILE or CLASS/BATCH/FILE."
)


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Read the command line, or exit with its help or with what is wrong."""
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
    if argv and argv[0] in commands.choices:
        # Only this way of parsing takes options between the files, as LABELS may be left out.
        command = commands.choices[argv[0]]
        return command.parse_intermixed_args(argv[1:], argparse.Namespace(command=argv[0]))
    return parser.parse_args(argv)


def _demo(parser: argparse.ArgumentParser) -> None:
    _add_run_options(parser, "the table", "the figure (default: %(default)s)")
    parser.set_defaults(plot="omiclass-demo.png")


def _classify(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s TRAIN [LABELS] TEST [options]"
    parser.epilog = f"Writes CSV: sample, class, and a score or probability per class. {_FOLDERS}"
    parser.add_argument(
        "matrix", metavar="TRAIN", type=_source, help=f"the labelled samples; {_MATRIX}"
    )
    parser.add_argument("labels", metavar="LABELS", nargs="?", type=_source, help=_LABELS)
    parser.add_argument("test", metavar="TEST", type=_source, help="the samples to call")
    parser.add_argument(
        "--method", choices=CLASSIFIERS, default="ccm", type=str.lower, help="default: %(default)s"
    )
    _add_ppc_option(parser)
    _add_run_options(parser, "the calls", "a figure of the scores")
    files = _add_file_options(parser)
    for name in ("train", "test"):
        text = f"only {name.upper()} has its samples in rows"
        files.add_argument(f"--transpose-{name}", action="store_true", help=text)
    files.add_argument("--test-sheet", metavar="NAME", help="like --sheet, for TEST")


def _evaluate(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s MATRIX [LABELS] [options]"
    parser.epilog = f"Writes CSV: one row per method and class, best method first. {_FOLDERS}"
    parser.add_argument("matrix", metavar="MATRIX", type=_source, help=_MATRIX)
    parser.add_argument("labels", metavar="LABELS", nargs="?", type=_source, help=_LABELS)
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
    _add_ppc_option(parser)
    _add_run_options(parser, "the table", "a figure of the balanced accuracies")
    _add_file_options(parser)


def _cluster(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s MATRIX [options]"
    parser.epilog = "Writes CSV: sample, cluster (numbered from 0)."
    parser.add_argument("matrix", metavar="MATRIX", type=_source, help=_MATRIX)
    parser.add_argument(
        "-k", "--clusters", metavar="N", type=_whole(1), help="how many (default: estimated)"
    )
    parser.add_argument("--labels", type=_source, help=f"known classes to compare with; {_LABELS}")
    parser.add_argument("--scale", action="store_true", help="for features in different units")
    _add_run_options(parser, "the clusters", "a heat map of how often samples cluster together")
    _add_file_options(parser)


def _add_ppc_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ppc",
        metavar="NAME=NUMBER",
        type=_setting,
        action="append",
        default=[],
        help="a setting of --method ppc, such as span=51 or mz_min=1500; may be repeated",
    )


def _add_run_options(parser: argparse.ArgumentParser, table: str, figure: str) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", type=_output, help=f"write {table} here, not to stdout")
    add("--plot", metavar="FILE", type=_path, help=f"save, as .png, .pdf or .svg, {figure}")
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
    add("--sheet", metavar="NAME", help="the matrix's sheet in a workbook, or its name in an rda")
    add("--labels-sheet", metavar="NAME", help="like --sheet, for LABELS")
    add("--transpose", action="store_true", help="every matrix has its samples in rows")
    return group


def _path(text: str) -> str:
    return os.path.expanduser(text)  # noqa: PTH111 (pathlib fails on a name such as ~old.csv)


def _source(text: str) -> str:
    return "/dev/stdin" if text == "-" else _path(text)


def _output(text: str) -> str | None:
    return None if text in ("-", "/dev/stdout") else _path(text)


def _setting(text: str) -> tuple[str, float]:
    name, _, number = text.partition("=")
    try:
        return name, int(number) if number.isdecimal() else float(number)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like span=51") from None


def _whole(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and int(text) >= least):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least {least}")
        return int(text)

    return parse


def _jobs(text: str) -> int:
    return -1 if text == "-1" else _whole(1)(text)
