"""Classify samples from gene expression and mass spectra. Samples are in rows.

Each name loads its module on first use, which keeps the command line quick to start.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from omiclass.datasets import load_golub, load_spectra
    from omiclass.estimators.ccm import CCMClassifier
    from omiclass.estimators.plsda import PLSDAClassifier
    from omiclass.estimators.ppc import PPCClassifier
    from omiclass.estimators.scores import LPSClassifier, PRPSClassifier, PSClassifier
    from omiclass.evaluation.holdout import repeated_holdout
    from omiclass.phenotypes.bimodal import bimodal_genes
    from omiclass.phenotypes.gibbs import gibbs_cluster
    from omiclass.phenotypes.heatmap import plot_pairwise
    from omiclass.phenotypes.partitions import (
        adjusted_rand_index,
        consensus_partition,
        pairwise_posterior,
    )
    from omiclass.readers.labels import read_labels
    from omiclass.readers.matrix import read_matrix
    from omiclass.readers.r_objects import read_r

__version__ = "0.1.0"

_MODULES = {
    "AutoClassifier": "estimators.auto",
    "SpectrumPreprocessor": "spectra.transformer",
    "evaluate": "evaluation.validation",
    "load_r_data": "r_data",
    "read_spectra": "spectra.read",
    "CCMClassifier": "estimators.ccm",
    "LPSClassifier": "estimators.scores",
    "PLSDAClassifier": "estimators.plsda",
    "PPCClassifier": "estimators.ppc",
    "PRPSClassifier": "estimators.scores",
    "PSClassifier": "estimators.scores",
    "adjusted_rand_index": "phenotypes.partitions",
    "bimodal_genes": "phenotypes.bimodal",
    "consensus_partition": "phenotypes.partitions",
    "gibbs_cluster": "phenotypes.gibbs",
    "load_golub": "datasets",
    "load_spectra": "datasets",
    "pairwise_posterior": "phenotypes.partitions",
    "plot_pairwise": "phenotypes.heatmap",
    "read_labels": "readers.labels",
    "read_matrix": "readers.matrix",
    "read_r": "readers.r_objects",
    "repeated_holdout": "evaluation.holdout",
}
__all__ = [
    "CCMClassifier",
    "LPSClassifier",
    "PLSDAClassifier",
    "PPCClassifier",
    "PRPSClassifier",
    "PSClassifier",
    "adjusted_rand_index",
    "bimodal_genes",
    "consensus_partition",
    "gibbs_cluster",
    "load_golub",
    "load_spectra",
    "pairwise_posterior",
    "plot_pairwise",
    "read_labels",
    "read_matrix",
    "read_r",
    "repeated_holdout",
]


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'omiclass' has no attribute {name!r}")
    return getattr(import_module(f"omiclass.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
