"""All that `omiclass` may use of this package, besides its public names."""

from mpda_py._crossval import Validation, cross_validate, hold_out, most_dimensions
from mpda_py._gram import cholesky_factor, gram_pays, too_short
from mpda_py._inputs import as_prior, as_validation
from mpda_py._lda import Discriminant, by_class, class_pairs, mean_posteriors, posteriors
from mpda_py._pairs import pair_names
from mpda_py._pls import dual_weights, fit_pls, importance, loadings_and_projection
from mpda_py._problem import Problem, one_pair, two_classes
