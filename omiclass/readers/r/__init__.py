"""R's .rds and .rda files: from bytes to R's objects, to pandas, and to tables or results."""

from omiclass.readers.r.file import is_r_file
from omiclass.readers.r.tables import r_table

__all__ = ["is_r_file", "r_table"]
