"""Classify samples from gene expression and mass spectra. Samples are in rows.

Each name loads its module on first use, which keeps the command line quick to start.
"""

import lazy_loader

import rbase_py  # noqa: F401 (lets old pickles find their classes)

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
