"""The steps that the functions share: they check and label, and call the kernels."""
