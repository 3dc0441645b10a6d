"""Measure how often the calls are right on real data, beside the peers."""
