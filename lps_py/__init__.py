"""Two-group classification by LPS, PRPS and PS: Aixiang Jiang's R package PRPS 1.1.0 in Python.

Data are features (rows) by samples (columns).
"""

import lazy_loader

import rbase_py  # noqa: F401 (lets old pickles find their classes)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
