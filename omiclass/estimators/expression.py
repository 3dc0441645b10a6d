"""What the classifiers of expression data add: the setting `normalize`."""

from omiclass.core.scale import FEWEST_TO_MAP, Scale, fit_scale
from omiclass.estimators.base import Classifier
from omiclass.estimators.steps.training import Training
from rbase_py.plumbing.arguments import as_choice


class ExpressionClassifier(Classifier):
    """A classifier that can put new samples on the scale of its training data.

    Parameters
    ----------
    normalize : {"auto", "always", "never"}, default "auto"
        With "auto", a new sample that is not on the training scale is mapped onto the training
        quantiles. "always" maps every sample, and first logs training data that look unlogged.
    calibrate : bool, default True
        Fit the probabilities to out-of-fold scores. With `normalize="never", calibrate=False`
        the estimator is the published method and nothing more.
    layer : str, optional
        The layer to read, if `X` is AnnData or an h5ad file.
    """

    normalize: str

    def _prepare(self, training: Training) -> Scale | None:
        normalize = as_choice(self.normalize, ("auto", "always", "never"), "normalize")
        if normalize == "never":
            return None
        always, count = normalize == "always", len(training.samples.columns)
        if always and count < FEWEST_TO_MAP:
            raise ValueError(
                f"normalize is 'always', but quantiles need {FEWEST_TO_MAP} features and the "
                f"matrix has {count}; use 'auto'."
            )
        rows = training.checked
        return fit_scale(training.samples, rows, training.codes[rows], log=always, always=always)
