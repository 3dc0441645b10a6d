"""Arithmetic on plain arrays of features x samples. Pairs are (test, reference)."""
