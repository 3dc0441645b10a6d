"""Plumbing that the ports share with omiclass: checks of input, names, files and messages."""
