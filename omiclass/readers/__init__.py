"""Readers of expression tables, sample sheets and objects saved by R."""
