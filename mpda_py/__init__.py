"""PLS discriminant analysis: a port of Lars Snipen's R package mpda. Samples are in rows."""

import lazy_loader

import rbase_py  # noqa: F401 (lets old pickles find their classes)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
