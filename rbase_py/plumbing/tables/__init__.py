"""The one reader of delimited text, for matrices, sample sheets and spectra.

`text` decodes a file, `lines` splits a line, and `find` looks at the first lines for the
separator and the header. `parse` hands each block to pyarrow. `numbers` says what is a number.
"""
