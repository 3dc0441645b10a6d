"""The commands' arguments and help. These modules import nothing heavy."""

import argparse
from collections.abc import Sequence

from omiclass import __version__
from omiclass.cli.arguments import classify, cluster, evaluate
from omiclass.cli.arguments.common import add_run_options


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
        ("demo", "validate, train and predict on the public data that comes with omiclass", _demo),
        ("train", "train on labelled samples and save the model", classify.add_train_arguments),
        ("predict", "call new samples with a saved model", classify.add_predict_arguments),
        ("classify", "train and predict in one step", classify.add_classify_arguments),
        ("evaluate", "compare the methods by cross-validation", evaluate.add_arguments),
        ("cluster", "find groups among unlabelled samples", cluster.add_arguments),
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
    add_run_options(parser, "the report", "the figure (default: %(default)s)")
    parser.set_defaults(plot="omiclass-demo.png")
