"""What the training functions return."""

import numpy as np
import pandas as pd

from rbase_py.semantics.record import Record


class ClassCompare(Record):
    """The agreement of calls and labels, as caret's `confusionMatrix`. UNCLASS is left out."""

    positive: str
    """The test group's label."""
    table: pd.DataFrame
    """Counts of calls (rows) by labels (columns), the reference group first."""
    overall: pd.Series
    """Accuracy with its 95% interval, kappa, the larger group's share, and two p-values."""
    byClass: pd.Series
    """Sensitivity, specificity and related rates of the test group."""
    mode: str
    dots: list[object]


class TrainingData(Record):
    """What the testing functions check new data against. R's models lack this."""

    features: pd.Index
    """The names of all rows, or their positions."""
    standardized: bool
    unseen: tuple[object, ...] = ()
    """Features that an LPS lists in its weights but was trained without. Testing skips them."""


class LPSParameters(Record):
    """A linear predictor score and its distribution in the two groups."""

    weights: pd.DataFrame
    """One row per feature. The first column is the weight; selection adds `pValue` and `FDR`."""
    meansds: pd.Series
    """The training scores' test mean, reference mean, test sd and reference sd."""


class PRPSParameters(LPSParameters):
    """A probability ratio score and its distribution in the two groups."""

    traitsmeansds: pd.DataFrame
    """Each feature's `testmean`, `refmean`, `testsd` and `refsd`."""
    dfs: np.ndarray
    """The sizes of the test and the reference group, each less 1."""


class PSParameters(LPSParameters):
    """A prediction strength and its distribution in the two groups."""

    traits: pd.DataFrame
    """Each standardised feature's `meanOfGroupMeans`, `refGroupMean` and `testGroupMean`."""


class LPSModel(Record):
    """The result of `LPStraining` and `LPStrainingWithWeights`."""

    LPS_pars: LPSParameters
    LPS_train: pd.DataFrame
    """The columns of `LPStesting` for the training samples, with `true_class` second."""
    classCompare: ClassCompare
    classTable: pd.DataFrame
    """Counts of labels (rows) by the calls that occur (columns), UNCLASS included."""
    labels: tuple[str, str]
    """The test and the reference group."""
    trained_on: TrainingData


class PRPSModel(Record):
    """The result of `PRPStraining` and `PRPStrainingWithWeights`, laid out as `LPSModel`."""

    PRPS_pars: PRPSParameters
    PRPS_train: pd.DataFrame
    classCompare: ClassCompare
    classTable: pd.DataFrame
    labels: tuple[str, str]
    trained_on: TrainingData


class PSModel(Record):
    """The result of `PStraining` and `PStrainingWithWeights`, laid out as `LPSModel`."""

    PS_pars: PSParameters
    PS_train: pd.DataFrame
    classCompare: ClassCompare
    classTable: pd.DataFrame
    labels: tuple[str, str]
    trained_on: TrainingData
