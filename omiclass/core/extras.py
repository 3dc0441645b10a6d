"""Libraries that only one file format needs."""

from importlib import import_module
from types import ModuleType

from rbase_py.plumbing.files import FilePath


def require(library: str, extra: str, path: FilePath) -> ModuleType:
    """Import `library`, or say what to install."""
    try:
        return import_module(library)
    except ImportError:
        raise ImportError(
            f"Reading {path} needs {library}; install it with: pip install 'omiclass[{extra}]'"
        ) from None
