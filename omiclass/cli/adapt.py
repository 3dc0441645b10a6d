"""`omiclass adapt`."""

from argparse import Namespace

import omiclass
from omiclass.cli.inputs import load_for_model, load_groups
from omiclass.cli.output import deliver, write_stdout
from omiclass.cli.spectra import load_labelled_spectra
from omiclass.readers.spectra.read import is_spectra


def run(args: Namespace) -> None:
    """Save a model for the lab that measured the labelled samples, and say what it is."""
    model = omiclass.load_model(args.model)
    if is_spectra(args.matrix, model.fitted_.features.names):
        cohort, groups = load_labelled_spectra(args)
    else:
        cohort = load_for_model(args, model.fitted_.features.names)
        groups = load_groups(args, cohort)
    model = model.adapt(cohort.X, cohort.y, False if groups is None else groups)
    if args.description is not None:
        model.description = args.description
    deliver(args, lambda to: omiclass.save_model(model, to, include_samples=args.include_samples))
    write_stdout(f"{model.summary()}\n")
