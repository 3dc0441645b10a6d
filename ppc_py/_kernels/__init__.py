"""The arithmetic, on plain arrays."""
