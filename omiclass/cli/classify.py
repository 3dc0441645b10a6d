"""`omiclass classify`: `train` and `predict` in one."""

from argparse import Namespace

from omiclass.cli.inputs import load_cohort, load_cohort_and_new, load_groups
from omiclass.cli.predict import load_for, write_calls
from omiclass.cli.spectra import load_labelled_spectra
from omiclass.cli.train import choose_classifier, fewest, fit, peaks
from omiclass.readers.spectra.read import is_spectra


def run(args: Namespace) -> None:
    """Train on the features that both sides have, and write the calls."""
    model = choose_classifier(args)
    if is_spectra(args.matrix):
        fit(args, model, *load_labelled_spectra(args, fewest(model)))
        new = load_for(args, model)
    elif args.features or is_spectra(args.test):  # The new samples do not choose the features.
        cohort = load_cohort(args, fewest(model))
        fit(args, model, cohort.X, cohort.y, load_groups(args, cohort))
        new = load_for(args, model)
    else:
        cohort, new = load_cohort_and_new(args, fewest(model))
        fit(args, model, cohort.X, cohort.y, load_groups(args, cohort))
    write_calls(args, model, new, peaks=peaks(args, model))
