"""Check a result of the ports against the same result saved by R."""
