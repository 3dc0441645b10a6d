"""The probability ratio score of Ennishi et al. (2019)."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from lps_py._api.records import PRPSModel
from lps_py._api.steps.prepare import SharedArguments
from lps_py._api.steps.testing import classify
from lps_py._api.steps.training import FeatureSearch, train
from rbase_py.semantics.session import r_function


@r_function
def PRPStraining(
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
) -> PRPSModel:
    """Choose and weight features, and train a probability ratio score (PRPS) for two groups.

    Each feature adds the size of its weight times the log10 ratio of two t tail probabilities:
    of the sample's value in the test group, and in the reference group. A feature whose sd is
    below 1e-4 in either group adds nothing.

    Parameters
    ----------
    trainDat : DataFrame or array of shape (n_features, n_samples)
        May have gaps. Rows without names are known by their positions.
    standardization : bool, default False
        Scale each feature to mean 0 and sd 1, after any imputing.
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
        Give R's "MannWhitneyU" weights and p-values where they are wrong (PRPS-1, PRPS-38).
    r_version : {"4.2", "4.6"}
        The R whose numbers "MannWhitneyU" and "limma" give (PRPS-36, PRPS-37).

    Returns
    -------
    PRPSModel
        `PRPS_pars` (`weights`, `meansds`, `traitsmeansds`, `dfs`), `PRPS_train`, `classCompare`,
        `classTable`, `labels`.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> fit = PRPStraining(X.T, groupInfo=y, refGroup="ALL", topN=50)
    >>> fit.classTable
    PRPS_class  ALL  AML
    groupInfo
    ALL          27    0
    AML           0   11
    """
    how = SharedArguments(standardization, imputeNA, byrow, imputeValue, classProbCut, r_quirks)
    search = FeatureSearch(selectedTraits, topN, FDRcut, weightMethod, r_version)
    return train("PRPS", trainDat, groupInfo, refGroup, search, how)


@r_function
def PRPStrainingWithWeights(
    trainDat: Any,
    weights: Any,
    groupInfo: Any,
    refGroup: Any = None,
    classProbCut: float = 0.9,
    imputeNA: bool = False,
    byrow: bool = True,
    imputeValue: str = "median",
    standardization: bool = False,
) -> PRPSModel:
    """Train as `PRPStraining` does, with given weights.

    Parameters
    ----------
    trainDat : DataFrame or array of shape (n_features, n_samples)
        May have gaps. Rows without names are known by their positions.
    weights : Series or dict
        By feature name. Only their sizes count. Those absent from `trainDat` are removed.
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
    PRPSModel

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> weights = {"X95735_at": 2.0, "M27891_at": 1.5, "U22376_cds2_s_at": -1.0}
    >>> fit = PRPStrainingWithWeights(X.T, weights=weights, groupInfo=y)
    >>> fit.PRPS_pars.meansds.round(2).tolist()
    [8.73, -9.11, 2.95, 2.81]
    """
    how = SharedArguments(standardization, imputeNA, byrow, imputeValue, classProbCut)
    return train("PRPS", trainDat, groupInfo, refGroup, weights, how)


@r_function
def PRPStesting(
    PRPStrainObj: Mapping[str, Any],
    newdat: Any,
    standardization: bool | None = None,
    classProbCut: float = 0.9,
    imputeNA: bool = False,
    byrow: bool = True,
    imputeValue: str = "median",
) -> pd.DataFrame:
    """Score and classify new samples with a probability ratio score.

    Parameters
    ----------
    PRPStrainObj : PRPSModel or mapping
        A mapping needs `labels` and `PRPS_pars`, with `weights` and `meansds` as for
        `LPStesting`, `traitsmeansds` (the same four figures for each feature) and `dfs`.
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
        `PRPS_score`, `PRPS_class`, `PRPS_prob_test`, `PRPS_prob_ref`, and `PRPS_class0`, which
        is the test group if the score is above 0.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> fit = PRPStraining(X[::2].T, groupInfo=y, topN=50, weightMethod="limma")
    >>> PRPStesting(fit, X[1::2].T).PRPS_class.value_counts().to_dict()
    {'ALL': 12, 'AML': 7}
    """
    how = SharedArguments(standardization, imputeNA, byrow, imputeValue, classProbCut)
    return classify("PRPS", PRPStrainObj, "PRPStrainObj", newdat, how)
