"""Self-training: two groups from feature weights alone, in a cohort that has no labels."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lps_py._api.records import LPSParameters, PRPSParameters, TrainingData
from lps_py._api.steps.inputs import as_labels
from lps_py._api.steps.prepare import SharedArguments
from lps_py._api.steps.self_training import self_train
from lps_py._api.steps.testing import classify
from lps_py._api.steps.training import meansds_names
from rbase_py.semantics.record import Record
from rbase_py.semantics.session import r_function


class PRPSSLModel(Record):
    """The result of `PRPSstableSLwithWeights`."""

    PRPS_pars: PRPSParameters
    """As in training, with the high group for the test group and the low for the reference."""
    PRPS_test: pd.DataFrame
    """Each sample's score, call, probabilities, call by the score's sign and stable class."""
    labels: tuple[str, str]
    """The high and the low group."""
    trained_on: TrainingData


class PSSLParameters(LPSParameters):
    """A self-trained prediction strength, and its distribution on either side of 0."""

    traitsmeans: pd.DataFrame
    """Each standardised feature's `meanOfGroupMeans`, `groupMean1` (low) and `groupMean2`."""


class PSSLModel(Record):
    """The result of `PSstableSLwithWeights`, laid out as `PRPSSLModel`."""

    PS_pars: PSSLParameters
    PS_test: pd.DataFrame
    labels: tuple[str, str]
    trained_on: TrainingData


@r_function
def PRPSstableSLwithWeights(
    newdat: Any,
    weights: Any,
    plotName: str | Path | None = None,
    ratioRange: Sequence[float] = (0.05, 0.95),
    stepby: float = 0.05,
    standardization: bool = False,
    classProbCut: float = 0.9,
    PRPShighGroup: str = "PRPShigh",
    PRPSlowGroup: str = "PRPSlow",
    breaks: Any = 50,
    imputeNA: bool = False,
    byrow: bool = True,
    imputeValue: str = "median",
    *,
    r_quirks: bool = False,
) -> PRPSSLModel:
    """Classify an unlabelled cohort by a probability ratio score that it trains itself.

    For each ratio, that share of every feature's values is taken as high, the samples are scored,
    and a mixture of two normals splits them. The samples that keep their class at every ratio,
    and change it when the weights are negated, are the stable groups that train the final score.
    The cohort must hold both groups: it is split in any case.

    Parameters
    ----------
    newdat : DataFrame or array of shape (n_features, n_samples)
        The cohort, which must hold both groups. It may have gaps.
    weights : Series or dict
        By feature name; positive for a feature that is larger in the high group. Those absent
        from `newdat` are removed, with a warning.
    plotName : str or Path, optional
        The whole name of a PDF to write, with a histogram for each split and the final score.
    ratioRange : pair of float, default (0.05, 0.95)
        The smallest and largest share of high samples to try. A narrower range leaves more
        samples stable. Ratios that put under two samples on a side are skipped, with a warning.
    stepby : float, default 0.05
        The step between ratios. There may be at most 1001 ratios.
    standardization : bool, default False
        Scale each feature to mean 0 and sd 1, after any imputing.
    classProbCut : float, default 0.9
        The probability that a call needs. Other samples are "UNCLASS".
    PRPShighGroup : str
        The name of the group with high scores.
    PRPSlowGroup : str
        The name of the group with low scores.
    breaks : int or sequence of float, default 50
        About how many bins each histogram has, or their edges.
    imputeNA : bool, default False
        Fill gaps from the data of this call. Otherwise they are skipped.
    byrow : bool, default True
        Fill a gap from its feature's values, or if False from its sample's.
    imputeValue : {"median", "mean"}
        What fills a gap.
    r_quirks : bool, default False
        As R does, leave a feature out of every score if one stable sample lacks it (PRPS-7).

    Returns
    -------
    PRPSSLModel
        `PRPS_pars` (`weights`, `meansds`, `traitsmeansds`, `dfs`; high before low), `labels`, and
        `PRPS_test`, with the columns `PRPS_score`, `PRPS_class`, `PRPS_prob1` (high), `PRPS_prob2`
        (low), `PRPS_class0` (high if the score is above 0) and `stable_class`.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, _ = load_golub()
    >>> weights = {"X95735_at": 2.0, "M27891_at": 1.5, "U22376_cds2_s_at": -1.0}
    >>> fit = PRPSstableSLwithWeights(X.T, weights, ratioRange=(0.15, 0.85))
    >>> fit.PRPS_test.PRPS_class.value_counts().to_dict()
    {'PRPSlow': 27, 'PRPShigh': 11}
    """
    labels = as_labels(PRPShighGroup, PRPSlowGroup, "PRPShighGroup with PRPSlowGroup")
    search = ratioRange, stepby, plotName, breaks
    how = SharedArguments(standardization, imputeNA, byrow, imputeValue, classProbCut, r_quirks)
    fit = self_train("PRPS", newdat, weights, labels, search, how)
    # R names the columns by the mixture's classes, and puts the high group first.
    columns = [name + k for name in ("means", "sds") for k in ("12" if fit.swapped else "21")]
    traits = pd.DataFrame(fit.signature.traits, fit.weights.index, columns)
    pars = PRPSParameters(fit.weights, pd.Series(fit.meansds), traits, np.array(fit.signature.dfs))
    return PRPSSLModel(pars, fit.table, labels, fit.trained_on)


@r_function
def PSstableSLwithWeights(
    newdat: Any,
    weights: Any,
    plotName: str | Path | None = None,
    ratioRange: Sequence[float] = (0.1, 0.9),
    stepby: float = 0.05,
    classProbCut: float = 0.9,
    PShighGroup: str = "PShigh",
    PSlowGroup: str = "PSlow",
    breaks: Any = 50,
    imputeNA: bool = False,
    byrow: bool = True,
    imputeValue: str = "median",
) -> PSSLModel:
    """Classify an unlabelled cohort by a prediction strength that it trains itself.

    The stable groups are found as in `PRPSstableSLwithWeights`, on standardised features. They
    set the midpoints of the score. The probabilities come from all scores, split at 0.

    Parameters
    ----------
    newdat : DataFrame or array of shape (n_features, n_samples)
        The cohort, which must hold both groups. It may have gaps.
    weights : Series or dict
        By feature name; positive for a feature that is larger in the high group. Those absent
        from `newdat` are removed, with a warning.
    plotName : str or Path, optional
        The whole name of a PDF to write, with a histogram for each split and the final score.
    ratioRange : pair of float, default (0.1, 0.9)
        The smallest and largest share of high samples to try. A narrower range leaves more
        samples stable.
    stepby : float, default 0.05
        The step between ratios. There may be at most 1001 ratios.
    classProbCut : float, default 0.9
        The probability that a call needs. Other samples are "UNCLASS".
    PShighGroup : str
        The name of the group with high scores.
    PSlowGroup : str
        The name of the group with low scores.
    breaks : int or sequence of float, default 50
        About how many bins each histogram has, or their edges.
    imputeNA : bool, default False
        Fill gaps from the data of this call. Otherwise they are skipped.
    byrow : bool, default True
        Fill a gap from its feature's values, or if False from its sample's.
    imputeValue : {"median", "mean"}
        What fills a gap.

    Returns
    -------
    PSSLModel
        `PS_pars` (`weights`, `meansds`, `traitsmeans`), `labels`, and `PS_test`, with the columns
        `PS_score`, `PS_class`, `PS_prob1` (high), `PS_prob2` (low), `PS_class0` (high if the
        score is above 0) and `stable_class`.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, _ = load_golub()
    >>> weights = {"X95735_at": 2.0, "M27891_at": 1.5, "U22376_cds2_s_at": -1.0}
    >>> fit = PSstableSLwithWeights(X.T, weights, PShighGroup="AML", PSlowGroup="ALL")
    >>> fit.PS_test.PS_class.value_counts().to_dict()
    {'ALL': 27, 'AML': 11}
    """
    labels = as_labels(PShighGroup, PSlowGroup, "PShighGroup with PSlowGroup")
    search = ratioRange, stepby, plotName, breaks
    how = SharedArguments(True, imputeNA, byrow, imputeValue, classProbCut)
    fit = self_train("PS", newdat, weights, labels, search, how)
    meansds = pd.Series(fit.meansds, meansds_names("PS", ("high", "low")))
    columns = ["meanOfGroupMeans", "groupMean1", "groupMean2"]
    traits = pd.DataFrame(fit.signature.traits, fit.weights.index, columns)
    pars = PSSLParameters(fit.weights, meansds, traits)
    return PSSLModel(pars, fit.table, labels, fit.trained_on)


@r_function
def PRPSSLextension(
    PRPSSLObj: Mapping[str, Any],
    newdat: Any,
    standardization: bool | None = None,
    classProbCut: float = 0.9,
    imputeNA: bool = False,
    byrow: bool = True,
    imputeValue: str = "median",
) -> pd.DataFrame:
    """Score and classify new samples with a self-trained probability ratio score.

    Parameters
    ----------
    PRPSSLObj : PRPSSLModel or mapping
        A mapping needs `PRPS_pars`, and `labels` (high, low) or `PRPS_test`.
    newdat : DataFrame or array of shape (n_features, n_samples)
        Must have all of the model's features, in any order.
    standardization : bool, optional
        Scale each feature to mean 0 and sd 1 within `newdat`. By default, as the model was
        trained; but False under `omiclass.like_r`, or for a model from R or typed in.
    classProbCut : float, default 0.9
        The probability that a call needs. Other samples are "UNCLASS".
    imputeNA : bool, default False
        Fill gaps from the data of this call. Otherwise they are skipped.
    byrow : bool, default True
        Fill a gap from its feature's values, or if False from its sample's.
    imputeValue : {"median", "mean"}
        What fills a gap.

    Returns
    -------
    DataFrame of shape (n_samples, 5)
        The columns of `PRPStesting`, where the test group is the high one.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, _ = load_golub()
    >>> weights = {"X95735_at": 2.0, "M27891_at": 1.5, "U22376_cds2_s_at": -1.0}
    >>> fit = PRPSstableSLwithWeights(X[1:].T, weights, ratioRange=(0.15, 0.85))
    >>> PRPSSLextension(fit, X[:1].T).PRPS_class.tolist()
    ['PRPSlow']
    """
    how = SharedArguments(standardization, imputeNA, byrow, imputeValue, classProbCut)
    return classify("PRPS", PRPSSLObj, "PRPSSLObj", newdat, how)


@r_function
def PSSLextension(
    PSSLObj: Mapping[str, Any],
    newdat: Any,
    classProbCut: float = 0.9,
    imputeNA: bool = False,
    byrow: bool = True,
    imputeValue: str = "median",
) -> pd.DataFrame:
    """Score and classify a batch of new samples with a self-trained prediction strength.

    The batch is standardised by itself, so it should hold the two groups in about the shares of
    the first cohort. Unlike `PStesting`, this takes the probabilities from the model's `meansds`.

    Parameters
    ----------
    PSSLObj : PSSLModel or mapping
        A mapping needs `PS_pars`, and `labels` (high, low) or `PS_test`.
    newdat : DataFrame or array of shape (n_features, n_samples)
        Must have all of the model's features, in any order.
    classProbCut : float, default 0.9
        The probability that a call needs. Other samples are "UNCLASS".
    imputeNA : bool, default False
        Fill gaps from the data of this call. Otherwise they are skipped.
    byrow : bool, default True
        Fill a gap from its feature's values, or if False from its sample's.
    imputeValue : {"median", "mean"}
        What fills a gap.

    Returns
    -------
    DataFrame of shape (n_samples, 5)
        The columns of `PStesting`, where the test group is the high one. `PS_class0` is high if
        the score is above 0.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, _ = load_golub()
    >>> weights = {"X95735_at": 2.0, "M27891_at": 1.5, "U22376_cds2_s_at": -1.0}
    >>> fit = PSstableSLwithWeights(X[::2].T, weights)
    >>> PSSLextension(fit, X[1::2].T).PS_class0.value_counts().to_dict()
    {'PSlow': 13, 'PShigh': 6}
    """
    how = SharedArguments(True, imputeNA, byrow, imputeValue, classProbCut)
    return classify("PS", PSSLObj, "PSSLObj", newdat, how)
