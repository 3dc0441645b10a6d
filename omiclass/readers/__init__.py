"""Users' files as matrices and labels. Delimited text is read by `rbase_py.plumbing.tables`."""
