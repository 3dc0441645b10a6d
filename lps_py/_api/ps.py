"""The prediction strength of Golub et al. (1999)."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from lps_py._api.records import PSModel
from lps_py._api.steps.prepare import SharedArguments
from lps_py._api.steps.testing import classify
from lps_py._api.steps.training import FeatureSearch, train
from rbase_py.semantics.session import r_function


@r_function
def PStraining(
    trainDat: Any,
    selectedTraits: Iterable[Any] | None = None,
    groupInfo: Any = None,
    refGroup: Any = None,
    topN: int | None = None,
    FDRcut: float | None = None,
    weightMethod: str = "ttest",
    classProbCut: float = 0.9,
    imputeNA: bool = False,
    byrow: bool = True,
    imputeValue: str = "median",
    *,
    r_quirks: bool = False,
    r_version: str = "4.2",
) -> PSModel:
    """Choose and weight features, and train a prediction strength (PS) for two groups.

    Each standardised feature votes with its weight times its distance from the midpoint of the
    group means. The score is the sum of the votes over the sum of their sizes, from -1 to 1.

    Parameters
    ----------
    trainDat : DataFrame or array of shape (n_features, n_samples)
        May have gaps. Rows without names are known by their positions.
    selectedTraits : list of names, optional
        Consider only these features.
    groupInfo : array-like of shape (n_samples,)
        Required: two groups of at least two samples. A Series is aligned by sample name.
    refGroup : label, optional
        The reference group; by default the first sample's. The other is the test group.
    topN : int, optional
        Keep this many features, by FDR. Features with equal FDR keep their order.
    FDRcut : float, optional
        Keep only features with at most this Benjamini-Hochberg FDR, also when `topN` is given.
    weightMethod : {"ttest", "limma", "PearsonR", "SpearmanR", "MannWhitneyU"}
        The weight: Welch's t, limma's moderated t, a correlation with the label, or the
        rank-biserial correlation.
    classProbCut : float, default 0.9
        The probability that a call needs. Other samples are "UNCLASS".
    imputeNA : bool, default False
        Fill gaps from the data of this call. Otherwise they are skipped.
    byrow : bool, default True
        Fill a gap from its feature's values, or if False from its sample's.
    imputeValue : {"median", "mean"}
        What fills a gap.
    r_quirks : bool, default False
        Give R's "MannWhitneyU" weights, which are wrong for features with gaps (PRPS-1) and
        whose sign inverts the calls of `PStesting` (PRPS-2).
    r_version : {"4.2", "4.6"}
        The R whose numbers "MannWhitneyU" and "limma" give (PRPS-36, PRPS-37).

    Returns
    -------
    PSModel
        `PS_pars` (`weights`, `meansds`, `traits`), `PS_train`, `classCompare`, `classTable`,
        `labels`.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> fit = PStraining(X.T, groupInfo=y, refGroup="ALL", topN=50)
    >>> fit.classTable
    PS_class   ALL  AML
    groupInfo
    ALL         27    0
    AML          0   11
    """
    how = SharedArguments(True, imputeNA, byrow, imputeValue, classProbCut, r_quirks)
    search = FeatureSearch(selectedTraits, topN, FDRcut, weightMethod, r_version)
    return train("PS", trainDat, groupInfo, refGroup, search, how)


@r_function
def PStrainingWithWeights(
    trainDat: Any,
    groupInfo: Any,
    refGroup: Any = None,
    weights: Any = None,
    classProbCut: float = 0.9,
    imputeNA: bool = False,
    byrow: bool = True,
    imputeValue: str = "median",
    *,
    r_quirks: bool = False,
) -> PSModel:
    """Train as `PStraining` does, with given weights.

    Parameters
    ----------
    trainDat : DataFrame or array of shape (n_features, n_samples)
        May have gaps. Rows without names are known by their positions.
    groupInfo : array-like of shape (n_samples,)
        Required: two groups of at least two samples. A Series is aligned by sample name.
    refGroup : label, optional
        The reference group; by default the first sample's. The other is the test group.
    weights : Series or dict
        By feature name. Required. Those absent from `trainDat` are removed. Weights that score
        the test group lower are negated, with a warning.
    classProbCut : float, default 0.9
        The probability that a call needs. Other samples are "UNCLASS".
    imputeNA : bool, default False
        Fill gaps from the data of this call. Otherwise they are skipped.
    byrow : bool, default True
        Fill a gap from its feature's values, or if False from its sample's.
    imputeValue : {"median", "mean"}
        What fills a gap.
    r_quirks : bool, default False
        Never negate the weights, so that `PStesting` may invert its calls as in R (PRPS-2).

    Returns
    -------
    PSModel

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> weights = {"X95735_at": 2.0, "M27891_at": 1.5, "U22376_cds2_s_at": -1.0}
    >>> fit = PStrainingWithWeights(X.T, weights=weights, groupInfo=y)
    >>> fit.PS_pars.meansds.round(2).tolist()
    [0.99, -0.96, 0.03, 0.12]
    """
    how = SharedArguments(True, imputeNA, byrow, imputeValue, classProbCut, r_quirks)
    return train("PS", trainDat, groupInfo, refGroup, weights, how)


@r_function
def PStesting(
    PStrainObj: Mapping[str, Any],
    newdat: Any,
    classProbCut: float = 0.9,
    imputeNA: bool = False,
    byrow: bool = True,
    imputeValue: str = "median",
) -> pd.DataFrame:
    """Score and classify a batch of new samples by prediction strength.

    As in R, the batch is standardised by itself, and the two normal distributions are fitted to
    its own scores on either side of 0. It must therefore hold both groups. For single samples
    or a one-sided cohort, use `omiclass.PSClassifier`.

    Parameters
    ----------
    PStrainObj : PSModel or mapping
        A mapping needs `labels` (test, reference) and `PS_pars`, with `weights` and `traits`
        (the midpoints of the standardised group means), both by feature name.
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
        `PS_score`, `PS_class`, `PS_prob_test`, `PS_prob_ref`, and `PS_class0`, which is the test
        group if the score is at least 0.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> fit = PStraining(X[::2].T, groupInfo=y, topN=50)
    >>> PStesting(fit, X[1::2].T).PS_class.value_counts().to_dict()
    {'ALL': 13, 'AML': 6}
    """
    how = SharedArguments(True, imputeNA, byrow, imputeValue, classProbCut)
    return classify("PS", PStrainObj, "PStrainObj", newdat, how, refit=True)
