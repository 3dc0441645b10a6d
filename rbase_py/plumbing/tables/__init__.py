"""The one reader of delimited text, for matrices, sample sheets and spectra.

`text` turns a file into blocks of whole lines, and `find` looks at the first of them for the
separator and the header. `parse` hands each block to pyarrow. `numbers` says what is a number.
"""
