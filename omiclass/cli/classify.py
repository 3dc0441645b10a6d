"""`omiclass classify`: `train` and `predict` in one."""

from argparse import Namespace

from omiclass.cli.evaluate import load_groups
from omiclass.cli.inputs import load_cohort, load_cohort_and_new, load_new
from omiclass.cli.predict import write_calls
from omiclass.cli.spectra import is_spectra, load_labelled_spectra, load_new_spectra
from omiclass.cli.train import choose_classifier, fewest, fit, peaks


def run(args: Namespace) -> None:
    """Train on the features that both sides have, and write the calls."""
    model = choose_classifier(args)
    if is_spectra(args.matrix):
        fit(args, model, *load_labelled_spectra(args, fewest(model)))
        new = load_new_spectra(args, model)
    elif args.features:  # The user has said which genes the new samples have.
        cohort = load_cohort(args, fewest(model))
        X = fit(args, model, cohort.X, cohort.y, load_groups(args, cohort))
        new = load_new(args, X.columns)
    else:
        cohort, new = load_cohort_and_new(args, fewest(model))
        fit(args, model, cohort.X, cohort.y, load_groups(args, cohort))
    write_calls(args, model, new, peaks=peaks(args, model))
