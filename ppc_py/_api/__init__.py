"""R's functions, and `ppc_train` and `ppc_load` on top of them: they check and label."""
