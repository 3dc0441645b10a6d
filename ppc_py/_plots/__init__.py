"""R's plots."""
