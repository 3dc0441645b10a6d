"""From --method and its settings to an estimator."""

from argparse import Namespace

import omiclass
from omiclass.cli.arguments import CLASSIFIERS
from omiclass.estimators.base import Classifier
from rbase_py.plumbing.messages import a_few

_OWN_OPTIONS = ("layer", "weights", "seed", "mz")


def make_classifiers(methods: list[str], args: Namespace) -> dict[str, Classifier]:
    """Each method with those of the settings that it has. One that no method has is refused."""
    settings = dict(args.set)
    if args.ppc and "ppc" not in methods:
        raise ValueError("--ppc gives settings for PPC; add --method ppc, or leave it out.")
    models, known = {}, set()
    for method in methods:
        model = models[method] = getattr(omiclass, CLASSIFIERS[method])()
        defaults = model.get_params()
        known |= defaults.keys() - _OWN_OPTIONS
        if method == "ppc":  # --ppc takes all of `user_parms`, also what only `ppc_fdr` reads.
            known.add("nperms")
        given = settings | dict(args.ppc) | {"seed": args.seed} if method == "ppc" else settings
        model.set_params(**{name: value for name, value in given.items() if name in defaults})
    if unknown := [name for name in settings | dict(args.ppc) if name not in known]:
        advice = f"use {a_few(sorted(known), len(known))}" if known else "choose another --method"
        raise ValueError(
            f"--method {' or '.join(methods)} has no setting {a_few(unknown)}; {advice}."
        )
    return models
