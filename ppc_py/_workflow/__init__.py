"""What the port adds to R's functions: `ppc_load` and `ppc_train`, which run all the steps."""
