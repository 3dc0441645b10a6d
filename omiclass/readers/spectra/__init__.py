"""Mass spectra as tables: reading them, and making them comparable."""
