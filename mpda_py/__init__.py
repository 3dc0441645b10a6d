"""PLS discriminant analysis: a port of Lars Snipen's R package mpda. Samples are in rows."""

from mpda_py._dimension import DimensionChoice, pdaDim
from mpda_py._eliminator import EliminationPath, eliminator, mEliminator
from mpda_py._mpda import MPDAModel, MPDAPrediction, mpda, predict_mpda
from mpda_py._pda import LDAModel, PDAModel, PLSModel, pda
from mpda_py._plots import plot_mpda, plot_pda
from mpda_py._predict import PDAPrediction, predict_pda
from mpda_py._summary import summary_mpda, summary_pda
from mpda_py._vip import vipCriterion

__all__ = [
    "DimensionChoice",
    "EliminationPath",
    "LDAModel",
    "MPDAModel",
    "MPDAPrediction",
    "PDAModel",
    "PDAPrediction",
    "PLSModel",
    "eliminator",
    "mEliminator",
    "mpda",
    "pda",
    "pdaDim",
    "plot_mpda",
    "plot_pda",
    "predict_mpda",
    "predict_pda",
    "summary_mpda",
    "summary_pda",
    "vipCriterion",
]
