"""Fitted estimators as versioned JSON."""
