"""`omiclass classify`: `train` and `predict` in one."""

import sys
from argparse import Namespace

from omiclass.cli.predict import load_for, write_calls
from omiclass.cli.train import choose_classifier, listings, train


def run(args: Namespace) -> None:
    """Train on the genes that both sides have, and write the calls."""
    model = choose_classifier(args)
    _, _, new, findings = train(args, model)
    for finding in [*model.description.splitlines(), *findings]:
        print(finding, file=sys.stderr)
    write_calls(args, model, load_for(args, model) if new is None else new, **listings(args, model))
