"""`omiclass classify`: `train` and `predict` in one."""

from argparse import Namespace

from omiclass.cli.predict import load_for, write_calls
from omiclass.cli.train import choose_classifier, peaks, train


def run(args: Namespace) -> None:
    """Train on the genes that both sides have, and write the calls."""
    model = choose_classifier(args)
    _, _, new = train(args, model)
    write_calls(
        args, model, load_for(args, model) if new is None else new, peaks=peaks(args, model)
    )
