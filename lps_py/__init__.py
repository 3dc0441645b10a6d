"""Two-group classification by LPS, PRPS and PS: Aixiang Jiang's R package PRPS 1.1.0 in Python.

Data are features (rows) by samples (columns).
"""

from lps_py._api.lps import LPStesting, LPStraining, LPStrainingWithWeights
from lps_py._api.plots import plotTesting, plotTraining
from lps_py._api.prps import PRPStesting, PRPStraining, PRPStrainingWithWeights
from lps_py._api.ps import PStesting, PStraining, PStrainingWithWeights
from lps_py._api.records import (
    ClassCompare,
    LPSModel,
    LPSParameters,
    PRPSModel,
    PRPSParameters,
    PSModel,
    PSParameters,
    TrainingData,
)
from lps_py._api.self_training import (
    PRPSSLextension,
    PRPSSLModel,
    PRPSstableSLwithWeights,
    PSSLextension,
    PSSLModel,
    PSSLParameters,
    PSstableSLwithWeights,
)
from rbase_py.record import moved

moved(
    {
        "lps_py._records": "lps_py._api.records",
        "lps_py._scores": "lps_py._kernels.scores",
        "lps_py._self_training": "lps_py._api.self_training",
    }
)

__all__ = [
    "ClassCompare",
    "LPSModel",
    "LPSParameters",
    "LPStesting",
    "LPStraining",
    "LPStrainingWithWeights",
    "PRPSModel",
    "PRPSParameters",
    "PRPSSLModel",
    "PRPSSLextension",
    "PRPSstableSLwithWeights",
    "PRPStesting",
    "PRPStraining",
    "PRPStrainingWithWeights",
    "PSModel",
    "PSParameters",
    "PSSLModel",
    "PSSLParameters",
    "PSSLextension",
    "PSstableSLwithWeights",
    "PStesting",
    "PStraining",
    "PStrainingWithWeights",
    "TrainingData",
    "plotTesting",
    "plotTraining",
]
