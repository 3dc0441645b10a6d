"""Classify samples with a two-class model."""

from typing import Any

import numpy as np
import pandas as pd

from mpda_py._inputs import as_newdata, read_prior
from mpda_py._lda import METHODS, Discriminant, posteriors
from rbase_py.plumbing.arguments import as_choice
from rbase_py.plumbing.arrays import ALL, Floats, Ints, blocks
from rbase_py.plumbing.matrix import Matrix, require_finite
from rbase_py.semantics.factor import Factor
from rbase_py.semantics.record import Record, get_field
from rbase_py.semantics.session import r_function


class PDAPrediction(Record):
    """The calls of the model with one number of dimensions.

    Attributes
    ----------
    Dimension : int
    Classifications : Series of shape (n_samples,)
        The class with the larger posterior, or the first if they tie.
    Posteriors : DataFrame of shape (n_samples, 2)
    Scores : DataFrame of shape (n_samples, Dimension)
    """

    Dimension: int
    Classifications: pd.Series
    Posteriors: pd.DataFrame
    Scores: pd.DataFrame


@r_function
def predict_pda(
    object: Any, newdata: Any = None, *, prior: Any = None, method: str = "plug-in"
) -> list[PDAPrediction]:
    """Classify samples with each number of dimensions that a `pda` model has.

    Parameters
    ----------
    object : PDAModel
    newdata : DataFrame or array of shape (n_samples, n_variables), optional
        By default the training samples. Named columns are matched by name; unnamed ones must be
        all those of the training data. A sample with a gap gets NaN and no class.
    prior : array-like of shape (2,) or dict, optional
        Probabilities that sum to 1, in place of the model's.
    method : {"plug-in", "predictive", "debiased"}
        How LDA allows for its estimated parameters, as in `predict.lda` of R's MASS.

    Returns
    -------
    list of PDAPrediction
        Item k uses k + 1 dimensions.

    Examples
    --------
    >>> from mpda_py import pda
    >>> model = pda(list("aaabbb"), [[1, 2], [2, 1], [3, 4], [6, 3], [7, 6], [8, 4]])
    >>> predict_pda(model, [[2, 2], [7, 5]])[-1].Classifications.tolist()
    ['a', 'b']
    """
    method = as_choice(method, METHODS, "method", partial=True)
    training = get_field(get_field(object, "PLS", "object"), "scores", "object.PLS")
    levels = pd.Index(get_field(object, "LDA", "object")[0]["lev"])
    notes = getattr(object.get("Response"), "attrs", {})
    classes = Factor(np.arange(2), levels, notes.get("ambiguous_order", False))
    prior = read_prior(prior, classes, rescale=False)
    if newdata is None:
        scores, samples = training.to_numpy(), training.index
    else:
        selected = get_field(object, "Selected", "object")
        variables = (object["PLS"]["Xmeans"] if selected is None else selected).index
        data, columns = as_newdata(newdata, variables, used_by([object]))
        scores, samples = new_scores(object, data, columns), data.rows
    odds = log_odds(object, scores, prior, method).T
    codes = np.where(np.isnan(odds), -1, np.where(odds > 0, 1, 0))
    predictions = []
    for k, chances in enumerate(posteriors(odds), start=1):
        table = pd.DataFrame(chances, samples, levels, copy=False)
        first = pd.DataFrame(scores[:, :k], samples, training.columns[:k], copy=True)
        predictions.append(PDAPrediction(k, classes.label(codes[k - 1], samples), table, first))
    return predictions


def used_by(models: list[Any]) -> Ints | None:
    """The positions of the variables that any of the models uses, or None for all."""
    masks = [model["Selected"] for model in models]
    return None if masks[0] is None else np.flatnonzero(np.any(masks, axis=0))


@np.errstate(all="ignore")
def new_scores(model: Any, data: Matrix, places: Ints) -> Floats:
    """Samples x dimensions, given the column of `data` that holds each training variable.

    A sample with a gap in a variable that the model uses gets NaN.
    """
    pls, means, used = model["PLS"], model["PLS"]["Xmeans"], used_by([model])
    places = places if used is None else places[used]
    columns = ALL if np.array_equal(places, np.arange(len(data.columns))) else places
    parts = (data.values[rows, columns] for rows in blocks(len(data.rows), len(means), least=64))
    scores = np.vstack([(part - means.to_numpy()) @ pls["projection"].to_numpy() for part in parts])
    if (bad := ~np.isfinite(scores).all(axis=1)).any():
        values = data.values[bad][:, columns]
        require_finite(Matrix(values, data.rows[bad], means.index), "newdata", allow_gaps=True)
        scores[bad] = np.nan
    return scores


def log_odds(
    model: Any, scores: Floats, prior: Floats | None = None, method: str = "plug-in"
) -> Floats:
    """Samples x dimensions: the log-odds of the second class."""
    pls, first = model["PLS"], model["LDA"][0]
    q = pls["Yloadings"].to_numpy()[0]
    explained = ((q * pls["scores"].to_numpy()) ** 2).sum(axis=0).cumsum()
    rss = (pls["residuals"].to_numpy() ** 2).sum(axis=0)
    n0, n1 = first["counts"].to_numpy()
    prior0, prior1 = first["prior"].to_numpy() if prior is None else prior
    lda = Discriminant(n0, n1, prior0, prior1, explained, rss)
    with np.errstate(over="ignore"):
        return lda.log_odds((scores * q).cumsum(axis=1), method, np.cumsum(q != 0))
