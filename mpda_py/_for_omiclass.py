"""All that `omiclass` may use of this package, besides its public names."""

from mpda_py._crossval import DimensionSearch, cholesky_factor, cross_validate, gram_pays
from mpda_py._inputs import as_prior, as_validation
from mpda_py._lda import (
    Discriminant,
    by_class,
    class_pairs,
    mean_posteriors,
    pair_names,
    posteriors,
)
from mpda_py._pls import dual_weights, fit_pls, importance, loadings_and_projection
from mpda_py._problem import Problem, one_pair, two_classes
