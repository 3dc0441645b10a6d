"""The commands' arguments and help. This module imports nothing heavy.

An argument that names a file has the type `source`, `table` or another made from `destination`.
That type alone has `output.check_destinations` check it, and lets `output.deliver` write it.
"""

import argparse
import os.path
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from omiclass import __version__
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

_MATRIX = (
    "genes in rows, samples in columns: CSV, TSV, xlsx, GCT, GEO series matrix, h5ad, parquet "
    "or rds, gzipped or not"
)
_LABELS = "a sample sheet, with a column of sample names and one of classes"
_FOLDERS = (
    "Folders of spectra may take the place of matrices. LABELS can then be left "
    "out if the labelled spectra lie in CLASS/FILE or CLASS/BATCH/FILE."
)
_CALLS = "Writes CSV: sample, class, a probability for each class, note, typicality and candidates."
_WORDS = {"true": True, "false": False, "none": None}


def parse(argv: Sequence[str]) -> Namespace:
    """Read the command line, or exit with its help or with what is wrong."""
    parser = ArgumentParser(
        prog="omiclass",
        description="Classify samples from gene expression or mass spectra.",
        epilog="Start with 'omiclass demo'. 'omiclass COMMAND --help' explains a command.",
    )
    parser.add_argument("--version", action="version", version=f"omiclass {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        """The parser of a command, whose `run(args)` is in the module of that name."""
        return commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")

    _demo(command("demo", "go from a study to a panel and its calls, on public data"))
    _train(command("train", "train on labelled samples and save the model"))
    _predict(command("predict", "call new samples with a saved model"))
    _show(command("show", "say what a saved model is"))
    _adapt(command("adapt", "adapt a saved model to your lab, with a few labelled samples"))
    _classify(command("classify", "train and predict in one step"))
    _evaluate(command("evaluate", "compare the methods by cross-validation"))
    _cluster(command("cluster", "find groups among unlabelled samples"))
    if argv and argv[0] in commands.choices:
        # Only this way of parsing takes options between the files, as LABELS may be left out.
        return commands.choices[argv[0]].parse_intermixed_args(argv[1:], Namespace(command=argv[0]))
    return parser.parse_args(argv)


# The commands


def _demo(parser: ArgumentParser) -> None:
    _add_output(parser, "the text", "the figure (default: %(default)s)")
    _add_seed_and_jobs(parser)
    parser.add_argument("--report", metavar="FILE", type=page, help="default: %(default)s")
    parser.set_defaults(plot="omiclass-demo.png", report="omiclass-demo.html")


def _train(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s MATRIX [LABELS] -o MODEL [options]"
    parser.epilog = f"Prints what was trained and how well it does. {_FOLDERS}"
    _add_training(parser, "MATRIX")
    _add_model_output(parser)
    text = "save the signature, or the peaks, as a figure"
    parser.add_argument("--plot", metavar="FILE", type=figure, help=text)
    _add_seed(parser)
    _add_reading(parser)


def _predict(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL NEW [options]"
    parser.epilog = _CALLS
    add = parser.add_argument
    add("model", metavar="MODEL", type=source, help="from 'omiclass train'")
    text = f"the samples to call; {_MATRIX}; or a folder of spectra"
    add("test", metavar="NEW", type=source, help=text)
    add("--labels", type=source, help=f"for the figure and --groups; {_LABELS}")
    _add_calling(parser, "--groups")
    _add_reading(parser)


def _adapt(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL MATRIX LABELS -o MODEL [options]"
    parser.epilog = "About three patients of each class are enough, and some classes may be absent."
    parser.add_argument("model", metavar="MODEL", type=source, help="from 'omiclass train'")
    parser.set_defaults(set=[], ppc=[])
    _add_cohort(parser, "MATRIX")
    _add_model_output(parser)
    _add_reading(parser)


def _show(parser: ArgumentParser) -> None:
    parser.epilog = "Prints its description, features, scale, classes and accuracy."
    parser.add_argument("model", metavar="MODEL", type=source, help="from 'omiclass train'")
    text = "write every feature that it uses here, with its importance"
    parser.add_argument("--signature", metavar="FILE", type=table, help=text)
    parser.set_defaults(output=None)


def _classify(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s TRAIN [LABELS] TEST [options]"
    parser.epilog = f"{_CALLS} {_FOLDERS}"
    _add_training(parser, "TRAIN")
    parser.add_argument("test", metavar="TEST", type=source, help="the samples to call")
    _add_calling(parser, "--test-groups")
    _add_seed_and_jobs(parser)
    _add_reading_of_two(parser, "TRAIN", "TEST")


def _evaluate(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s MATRIX [LABELS] [options]"
    parser.epilog = f"Writes CSV: one row per method and class, best method first. {_FOLDERS}"
    add = parser.add_argument
    _add_cohort(parser, "MATRIX")
    text = "may be repeated (default: all that suit the data)"
    add("--method", choices=CLASSIFIERS, action="append", type=str.lower, help=text)
    _add_settings(parser)
    text = "compare panels of these sizes, such as 5,10,25; the table then has a row for each"
    add("--top-n", metavar="N,...", type=sizes, help=text)
    text = "rounded up to whole rounds of folds (default: 20, or 5 for over 500 patients)"
    add("--splits", metavar="N", type=whole, help=text)
    add("--test", metavar="MATRIX", type=source, help="a second cohort to test on, without splits")
    add("--test-labels", metavar="FILE", type=source, help="its sample sheet (default: LABELS)")
    add("--model", metavar="MODEL", type=source, help="test this finished model as it is")
    text = "the prevalences for ppv and npv, such as healthy=0.99,ill=0.01 (default: the cohort's)"
    add("--priors", metavar="CLASS=P,...", type=prevalences, help=text)
    text = "count the calls that reach this probability (default: %(default)s)"
    add("--cut", metavar="P", type=probability, default=0.9, help=text)
    text = "give the specificity at this sensitivity (default: %(default)s)"
    add("--sensitivity", metavar="P", type=probability, default=0.9, help=text)
    _add_output(parser, "the table", "the ranking, and the best method's calls")
    add("--report", metavar="FILE", type=page, help="write the whole study as one web page")
    add("--predictions", metavar="FILE", type=table, help="write the held-out calls here")
    _add_seed_and_jobs(parser)
    _add_reading_of_two(parser, "MATRIX", "--test")


def _cluster(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s MATRIX [options]"
    parser.epilog = (
        "Writes CSV: sample, cluster (numbered from 0), firmness (0 to 1), outlier. "
        "Without -k, the evidence for each number of clusters goes to stderr."
    )
    add = parser.add_argument
    add("matrix", metavar="MATRIX", type=source, help=_MATRIX)
    add("-k", "--clusters", metavar="N", type=whole, help="how many (default: estimated)")
    add("--labels", type=source, help=f"known classes to compare with; {_LABELS}")
    add("--batches", metavar="COLUMN", help="the sample sheet's column of batches, to take out")
    add("--scale", action="store_true", help="for features in different units")
    text = "take logs and match quantiles (default: auto, where the data call for it)"
    add("--normalize", choices=("auto", "always", "never"), default="auto", help=text)
    _add_output(parser, "the clusters", "a heat map of the clusters, with any evidence for k")
    add("--markers", metavar="FILE", type=table, help="write each cluster's marker genes here")
    _add_seed_and_jobs(parser)
    _add_reading(parser)


# Options that several commands share


def _add_cohort(parser: ArgumentParser, matrix: str) -> None:
    add = parser.add_argument
    add("matrix", metavar=matrix, type=source, help=f"the labelled samples; {_MATRIX}")
    add("labels", metavar="LABELS", nargs="?", type=source, help=_LABELS)
    either = parser.add_mutually_exclusive_group()
    text = (
        "the sample sheet's column of patients or cell lines, whose samples are never split; "
        "near copies, and a column that plainly names the patient, count in any case"
    )
    either.add_argument("--groups", metavar="COLUMN", help=text)
    either.add_argument("--no-groups", action="store_true", help="take all samples as independent")
    text = "the sample sheet's column of batches or sites, for the accuracy within them"
    add("--batches", metavar="COLUMN", help=text)
    text = "what the folders within each class of spectra hold, where their names leave it open"
    add("--subfolders", choices=["batches", "replicates"], help=text)


def _add_training(parser: ArgumentParser, matrix: str) -> None:
    add = parser.add_argument
    _add_cohort(parser, matrix)
    add("--method", choices=CLASSIFIERS, type=str.lower, help="default: auto; lps with --weights")
    _add_settings(parser)
    text = "choose a panel of at most N genes; short for --set top_n=N"
    add("--top-n", metavar="N", dest="set", type=_top_n, action="append", help=text)
    text = "with --top-n, write the panel here, with each gene's direction by class"
    add("--chosen", metavar="FILE", type=table, help=text)
    add("--weights", metavar="FILE", type=source, help="a published signature: genes and weights")
    add("--peaks", metavar="FILE", type=table, help="with --method ppc, write its peaks here")


def _add_settings(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--features", metavar="FILE", type=source, help="train only on the genes in this list")
    text = "a setting of the method, such as top_n=50 or normalize=always; may be repeated"
    add("--set", metavar="NAME=VALUE", type=setting, action="append", default=[], help=text)
    text = "a setting of --method ppc alone, such as mz_min=1500; may be repeated"
    add("--ppc", metavar="NAME=VALUE", type=setting, action="append", default=[], help=text)


def _add_calling(parser: ArgumentParser, groups: str) -> None:
    add = parser.add_argument
    text = "leave a sample UNCLASS if no class has this probability, such as 0.9"
    add("--cut", metavar="P", type=probability, default=0.0, help=text)
    text = "how common each class is among these samples, such as healthy=0.99,ill=0.01"
    add("--priors", metavar="CLASS=P,...", type=prevalences, help=text)
    text = "give one call for each value in this column of the sample sheet, such as each patient"
    add(groups, dest="per", metavar="COLUMN", help=text)
    _add_output(parser, "the calls", "a heat map of the signature, and the reasons for one call")
    add("--report", metavar="FILE", type=page, help="write the model and its calls as one web page")
    text = "the sample whose call the figure explains (default: the first)"
    add("--explain", metavar="SAMPLE", help=text)


def _add_output(parser: ArgumentParser, result: str, shows: str) -> None:
    add = parser.add_argument
    text = f"write {result} here, not to stdout"
    add("-o", "--output", metavar="FILE", type=_table_or_stdout, help=text)
    add("--plot", metavar="FILE", type=figure, help=f"save, as .png, .pdf or .svg, {shows}")


def _add_model_output(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="MODEL", type=model, required=True, help=".json or .json.gz")
    text = "what the model's users should know: tissue, platform, kind of gene names, citation"
    add("--description", metavar="TEXT", help=text)
    add("--include-samples", action="store_true", help="allow a model that holds patients' values")


def _add_seed(parser: ArgumentParser) -> None:
    text = "other random draws; runs repeat either way"
    parser.add_argument("--seed", metavar="N", type=partial(whole, least=0), help=text)


def _add_seed_and_jobs(parser: ArgumentParser) -> None:
    _add_seed(parser)
    text = "processes for splits and chains; -1: all cores"
    parser.add_argument("--jobs", metavar="N", type=_jobs, default=1, help=text)


def _add_reading(parser: ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("reading files")
    add = group.add_argument
    add("--column", metavar="HEADING", help="the sample sheet's column of classes")
    add("--samples", metavar="HEADING", help="the sample sheet's column of sample names")
    add("--names", metavar="HEADING", help="the matrix's column of row names")
    text = 'read only these columns of a matrix, as in "LFQ intensity *"; may be repeated'
    add("--columns", metavar="PATTERN", action="append", default=[], help=text)
    text = "a row or column that holds measurements, whatever it is called; may be repeated"
    add("--keep", metavar="NAME", action="append", default=[], help=text)
    text = 'a marker of missing values and labels, such as -9999; "" turns the usual ones off'
    add("--missing", metavar="VALUE", action="append", default=[], help=text)
    text = "the values are cycles of qPCR; of two matrices, those of the second"
    add("--ct", action="store_true", help=text)
    add("--gene-map", metavar="FILE", type=source, help="a table that translates gene names")
    add("--collapse", metavar="HOW", help="combine repeated genes: mean, median, max, sum or first")
    add("--decimal", metavar="MARK", help="'.' or ',', where a file leaves it in doubt")
    add("--encoding", metavar="NAME", help="for text that is not UTF-8, UTF-16 or Windows-1252")
    text = "the matrix's sheet in a workbook, object in an rda, or layer in an h5ad"
    add("--sheet", metavar="NAME", help=text)
    add("--labels-sheet", metavar="NAME", help="like --sheet, for LABELS")
    add("--transpose", action="store_true", help="every matrix has its samples in rows")
    return group


def _add_reading_of_two(parser: ArgumentParser, train: str, test: str) -> None:
    add = _add_reading(parser).add_argument
    add("--transpose-train", action="store_true", help=f"only {train} has its samples in rows")
    add("--transpose-test", action="store_true", help=f"only {test} has its samples in rows")
    add("--ct-train", action="store_true", help=f"like --ct, for {train}")
    add("--test-sheet", metavar="NAME", help=f"like --sheet, for {test}")


# Types of argument


class InputPath(str):
    """The name of a file or folder to read."""


class OutputPath(str):
    """The name of a file to write."""

    suffixes: tuple[str, ...]
    """Those that it may end in; "" allows a name without any, such as /dev/null."""


def source(text: str) -> InputPath:
    """A file or folder to read; - is stdin."""
    return InputPath(STDIN if text == "-" else os.path.expanduser(text))  # noqa: PTH111


def destination(suffixes: tuple[str, ...], text: str) -> OutputPath:
    """A file to write, which must end in one of `suffixes`."""
    path = OutputPath(os.path.expanduser(text))  # noqa: PTH111 (pathlib fails on ~old.csv)
    path.suffixes = suffixes
    return path


table = partial(destination, (".csv", ".tsv", ".txt", ""))
model = partial(destination, (".json", ".json.gz", ""))
page = partial(destination, (".html", ".htm"))
figure = partial(destination, (".png", ".pdf", ".svg", ".jpg", ".jpeg", ".tif", ".tiff", ".eps"))


def _table_or_stdout(text: str) -> OutputPath | None:
    return None if text in ("-", "/dev/stdout") else table(text)


def setting(text: str) -> tuple[str, object]:
    """NAME=VALUE, where the value may be a number, true, false or none."""
    name, _, value = text.partition("=")
    if not (name and value):
        raise ArgumentTypeError(f"{text!r} is not like top_n=50")
    if (word := value.lower()) in _WORDS:
        return name, _WORDS[word]
    try:
        return name, int(value) if value.isdecimal() else float(value)
    except ValueError:
        return name, value


def probability(text: str) -> float:
    """A number from 0 to 1."""
    with suppress(ValueError):
        if 0 <= (number := float(text)) <= 1:
            return number
    raise ArgumentTypeError(f"{text!r} is not a probability from 0 to 1, such as 0.9")


def prevalences(text: str) -> dict[str, float]:
    """CLASS=P,CLASS=P, where a class's name may hold commas."""
    pairs = re.findall(r"(.+?)=([\d.eE-]+)\s*(?:,|$)", text)
    if not pairs:
        raise ArgumentTypeError(f"{text!r} is not like healthy=0.99,ill=0.01")
    return {name.strip(): probability(share) for name, share in pairs}


def whole(text: str, least: int = 1) -> int:
    """A whole number of at least `least`."""
    if not (text.isdecimal() and int(text) >= least):
        raise ArgumentTypeError(f"{text!r} is not a whole number of at least {least}")
    return int(text)


def sizes(text: str) -> list[int]:
    """Sizes of panel, with commas between."""
    return [whole(size.strip(), least=2) for size in text.split(",")]


def _top_n(text: str) -> tuple[str, object]:
    return "top_n", whole(text)


def _jobs(text: str) -> int:
    return -1 if text == "-1" else whole(text)
