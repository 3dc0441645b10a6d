"""Phenotype discovery: bimodal genes, and clusters of samples."""
