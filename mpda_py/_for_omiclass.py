"""All that `omiclass` may use of this package, besides its public names."""

from mpda_py._crossval import choose_dimension
from mpda_py._inputs import as_prior, as_validation
from mpda_py._lda import Discriminant, mean_posteriors
from mpda_py._pairs import fit_pairs, pair_names
from mpda_py._pls import fit_pls, importance, loadings_and_projection, project
from mpda_py._problem import Problem, two_classes

__all__ = [
    "Discriminant",
    "Problem",
    "as_prior",
    "as_validation",
    "choose_dimension",
    "fit_pairs",
    "fit_pls",
    "importance",
    "loadings_and_projection",
    "mean_posteriors",
    "pair_names",
    "project",
    "two_classes",
]
