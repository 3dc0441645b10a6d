"""The linear predictor score of Wright et al. (2003)."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from lps_py._api.records import LPSModel
from lps_py._api.steps.prepare import SharedArguments
from lps_py._api.steps.testing import classify
from lps_py._api.steps.training import FeatureSearch, train
from rbase_py.semantics.session import r_function


@r_function
def LPStraining(
    trainDat: Any,
    standardization: bool = False,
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
) -> LPSModel:
    """Choose and weight features, and train a linear predictor score (LPS) for two groups.

    A sample's score is the sum of weight times value over its observed features. A normal
    distribution, fitted to each group's scores, turns the score into a probability.

    Parameters
    ----------
    trainDat : DataFrame or array of shape (n_features, n_samples)
        May have gaps. Rows without names are known by their positions.
    standardization : bool, default False
        Scale each feature to mean 0 and sd 1, after any imputing.
    selectedTraits : list of names, optional
        Consider only these features.
    groupInfo : array-like of shape (n_samples,)
        Required: two groups of at least two samples. Labels become text. A Series indexed by the
        sample names is aligned by name.
    refGroup : label, optional
        The reference group; by default the first sample's. The other is the test group.
    topN : int, optional
        Keep this many features, by FDR. Features with equal FDR keep their order in `trainDat`
        (with limma, that of its B statistic).
    FDRcut : float, optional
        Keep only features with at most this Benjamini-Hochberg FDR, also when `topN` is given.
    weightMethod : {"ttest", "limma", "PearsonR", "SpearmanR", "MannWhitneyU"}
        The weight: Welch's t, limma's moderated t, a correlation with the label, or the
        rank-biserial correlation, which has the opposite sign to the others.
    classProbCut : float, default 0.9
        The probability that a call needs. Other samples are "UNCLASS".
    imputeNA : bool, default False
        Fill gaps. Otherwise they are skipped, and scores are not rescaled for them.
    byrow : bool, default True
        Fill a gap from its feature's values, or if False from its sample's.
    imputeValue : {"median", "mean"}
        What fills a gap.
    r_quirks : bool, default False
        Give R's wrong "MannWhitneyU" weights for features with gaps (PRPS-1), and with
        `r_version="4.6"` its loss of the smallest p-values (PRPS-38).
    r_version : {"4.2", "4.6"}
        The R whose numbers to give. With "4.6", "MannWhitneyU" is exact with ties too (PRPS-36),
        and "limma" on data with gaps is that of limma 3.62 and later (PRPS-37).

    Returns
    -------
    LPSModel
        `LPS_pars` (`weights`, `meansds`), `LPS_train`, `classCompare`, `classTable`, `labels`.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> fit = LPStraining(X.T, groupInfo=y, refGroup="ALL", topN=50)
    >>> fit.classTable
    LPS_class  ALL  AML
    groupInfo
    ALL         27    0
    AML          0   11
    """
    how = SharedArguments(standardization, imputeNA, byrow, imputeValue, classProbCut, r_quirks)
    search = FeatureSearch(selectedTraits, topN, FDRcut, weightMethod, r_version)
    return train("LPS", trainDat, groupInfo, refGroup, search, how)


@r_function
def LPStrainingWithWeights(
    trainDat: Any,
    weights: Any,
    groupInfo: Any,
    refGroup: Any = None,
    classProbCut: float = 0.9,
    imputeNA: bool = False,
    byrow: bool = True,
    imputeValue: str = "median",
    standardization: bool = False,
) -> LPSModel:
    """Train as `LPStraining` does, with given weights.

    Parameters
    ----------
    trainDat : DataFrame or array of shape (n_features, n_samples)
        May have gaps. Rows without names are known by their positions.
    weights : Series or dict
        By feature name. Those absent from `trainDat` stay listed as in R, but add nothing,
        here or in `LPStesting`.
    groupInfo : array-like of shape (n_samples,)
        Required: two groups of at least two samples. A Series is aligned by sample name.
    refGroup : label, optional
        The reference group; by default the first sample's. The other is the test group.
    classProbCut : float, default 0.9
        The probability that a call needs. Other samples are "UNCLASS".
    imputeNA : bool, default False
        Fill gaps from the data of this call. Otherwise they are skipped.
    byrow : bool, default True
        Fill a gap from its feature's values, or if False from its sample's.
    imputeValue : {"median", "mean"}
        What fills a gap.
    standardization : bool, default False
        Scale each feature to mean 0 and sd 1, after any imputing.

    Returns
    -------
    LPSModel

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> weights = {"X95735_at": 2.0, "M27891_at": 1.5, "U22376_cds2_s_at": -1.0}
    >>> fit = LPStrainingWithWeights(X.T, weights=weights, groupInfo=y)
    >>> fit.LPS_pars.meansds.round(2).tolist()
    [6.0, -3.67, 1.95, 2.04]
    """
    how = SharedArguments(standardization, imputeNA, byrow, imputeValue, classProbCut)
    return train("LPS", trainDat, groupInfo, refGroup, weights, how)


@r_function
def LPStesting(
    LPStrainObj: Mapping[str, Any],
    newdat: Any,
    standardization: bool | None = None,
    classProbCut: float = 0.9,
    imputeNA: bool = False,
    byrow: bool = True,
    imputeValue: str = "median",
) -> pd.DataFrame:
    """Score and classify new samples with a linear predictor score.

    Parameters
    ----------
    LPStrainObj : LPSModel or mapping
        A mapping needs `labels` (test, reference) and `LPS_pars`, with `weights` by feature name
        and `meansds` (test mean, reference mean, test sd, reference sd).
    newdat : DataFrame or array of shape (n_features, n_samples)
        Must have all of the model's features, in any order. A Series is one sample.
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
    DataFrame of shape (n_samples, 4)
        `LPS_score`, `LPS_class`, `LPS_prob_test` and `LPS_prob_ref`. A sample with no observed
        feature has no score and is "UNCLASS". So is one whose score lies over 38 sds from both
        groups, where no probability can be computed.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> fit = LPStraining(X[::2].T, groupInfo=y, topN=50)
    >>> LPStesting(fit, X[1::2].T).LPS_class.value_counts().to_dict()
    {'ALL': 13, 'AML': 6}
    """
    how = SharedArguments(standardization, imputeNA, byrow, imputeValue, classProbCut)
    return classify("LPS", LPStrainObj, "LPStrainObj", newdat, how)
