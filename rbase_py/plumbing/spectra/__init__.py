"""What `ppc_py` and `omiclass` share about mass spectra: their files, grids and preprocessing."""
