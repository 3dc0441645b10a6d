"""R's .rds and .rda files: bytes to R's objects (file), to pandas (values), to tables or results."""

from omiclass.readers.r.file import is_r_file
from omiclass.readers.r.tables import r_table

__all__ = ["is_r_file", "r_table"]
