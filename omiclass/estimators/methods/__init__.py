"""The fitted state of each published method, and its fitting."""
