"""Two-group classification by LPS, PRPS and PS: Aixiang Jiang's R package PRPS 1.1.0 in Python.

Data are features (rows) by samples (columns).
"""

from lps_py._lps import LPStesting, LPStraining, LPStrainingWithWeights
from lps_py._plots import plotTesting, plotTraining
from lps_py._prps import PRPStesting, PRPStraining, PRPStrainingWithWeights
from lps_py._ps import PStesting, PStraining, PStrainingWithWeights
from lps_py._records import (
    ClassCompare,
    LPSModel,
    LPSParameters,
    PRPSModel,
    PRPSParameters,
    PSModel,
    PSParameters,
    TrainingData,
)
from lps_py._self_training import (
    PRPSSLextension,
    PRPSSLModel,
    PRPSstableSLwithWeights,
    PSSLextension,
    PSSLModel,
    PSSLParameters,
    PSstableSLwithWeights,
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
