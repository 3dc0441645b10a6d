"""R's .rds and .rda files: from bytes to R's objects, to pandas, and to tables or results."""
