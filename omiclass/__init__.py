"""Classify samples from gene expression and mass spectra. Samples are in rows.

Each name loads its module on first use, which keeps the command line quick to start.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from omiclass.datasets import load_golub, load_spectra
    from omiclass.estimators.auto import AutoClassifier
    from omiclass.estimators.ccm import CCMClassifier
    from omiclass.estimators.plots import plot_call, plot_signature
    from omiclass.estimators.plsda import PLSDAClassifier
    from omiclass.estimators.ppc import PPCClassifier
    from omiclass.estimators.scores import LPSClassifier, PRPSClassifier, PSClassifier
    from omiclass.evaluation.holdout import repeated_holdout
    from omiclass.evaluation.validation import evaluate
    from omiclass.phenotypes.bimodal import bimodal_genes
    from omiclass.phenotypes.gibbs import gibbs_cluster
    from omiclass.phenotypes.heatmap import plot_pairwise
    from omiclass.phenotypes.partitions import (
        adjusted_rand_index,
        consensus_partition,
        pairwise_posterior,
    )
    from omiclass.r_data import load_r_data
    from omiclass.readers.labels import read_labels, read_sheet
    from omiclass.readers.matrix import read_matrix
    from omiclass.readers.r_objects import read_r
    from omiclass.saving.model import load_model, save_model
    from omiclass.spectra.labelled import read_labelled_spectra
    from omiclass.spectra.read import read_spectra
    from omiclass.spectra.transformer import SpectrumPreprocessor

__version__ = "0.2.0"

_MODULES = {
    "AutoClassifier": "estimators.auto",
    "CCMClassifier": "estimators.ccm",
    "LPSClassifier": "estimators.scores",
    "PLSDAClassifier": "estimators.plsda",
    "PPCClassifier": "estimators.ppc",
    "PRPSClassifier": "estimators.scores",
    "PSClassifier": "estimators.scores",
    "SpectrumPreprocessor": "spectra.transformer",
    "adjusted_rand_index": "phenotypes.partitions",
    "bimodal_genes": "phenotypes.bimodal",
    "consensus_partition": "phenotypes.partitions",
    "evaluate": "evaluation.validation",
    "gibbs_cluster": "phenotypes.gibbs",
    "load_golub": "datasets",
    "load_model": "saving.model",
    "load_r_data": "r_data",
    "load_spectra": "datasets",
    "pairwise_posterior": "phenotypes.partitions",
    "plot_call": "estimators.plots",
    "plot_pairwise": "phenotypes.heatmap",
    "plot_signature": "estimators.plots",
    "read_labelled_spectra": "spectra.labelled",
    "read_labels": "readers.labels",
    "read_matrix": "readers.matrix",
    "read_r": "readers.r_objects",
    "read_sheet": "readers.labels",
    "read_spectra": "spectra.read",
    "repeated_holdout": "evaluation.holdout",
    "save_model": "saving.model",
}
__all__ = [
    "AutoClassifier",
    "CCMClassifier",
    "LPSClassifier",
    "PLSDAClassifier",
    "PPCClassifier",
    "PRPSClassifier",
    "PSClassifier",
    "SpectrumPreprocessor",
    "adjusted_rand_index",
    "bimodal_genes",
    "consensus_partition",
    "evaluate",
    "gibbs_cluster",
    "load_golub",
    "load_model",
    "load_r_data",
    "load_spectra",
    "pairwise_posterior",
    "plot_call",
    "plot_pairwise",
    "plot_signature",
    "read_labelled_spectra",
    "read_labels",
    "read_matrix",
    "read_r",
    "read_sheet",
    "read_spectra",
    "repeated_holdout",
    "save_model",
]


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'omiclass' has no attribute {name!r}")
    return getattr(import_module(f"omiclass.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
