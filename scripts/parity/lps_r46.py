"""Replay the cases that lps.R stores under R 4.6."""

from scripts.parity.lps import replay

__all__ = ["replay"]
