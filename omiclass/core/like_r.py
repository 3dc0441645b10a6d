"""The switch for the four ports, and its warning. They live below the ports, which read them."""

from rbase_py.semantics.session import RDifferenceWarning, like_r

__all__ = ["RDifferenceWarning", "like_r"]
