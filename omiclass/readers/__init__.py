"""Users' files as matrices and labels. Delimited text is read by `rbase_py.tables`."""

from rbase_py import limits as limits
