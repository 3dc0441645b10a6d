"""`omiclass show`."""

import re
from argparse import Namespace

import omiclass
from omiclass.cli.output import deliver
from omiclass.estimators.summary import signature

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
"""Characters by which another's text could steer the terminal."""


def run(args: Namespace) -> None:
    """Print what a saved model is."""
    model = omiclass.load_model(args.model)
    features = signature(model)
    table = features.set_axis(features.index.to_flat_index()).rename_axis("feature")
    text = _CONTROL.sub("", f"{model.summary()}\n\nSettings: {model!r}\n")
    deliver(args, text, signature=table.reset_index(name="importance"))
