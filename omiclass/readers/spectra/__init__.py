"""Mass spectra as tables, from the files of instruments and the folders that hold them."""
