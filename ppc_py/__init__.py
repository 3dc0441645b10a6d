"""Peak Probability Contrasts: classify mass spectra by the peaks that they have.

A port of the R package ppc 1.01, by Balasubramanian Narasimhan, R. Tibshirani and T. Hastie.
"""

import lazy_loader

import rbase_py  # noqa: F401 (lets old pickles find their classes)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
