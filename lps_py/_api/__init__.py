"""R's functions and their results. Each function hands its arguments on to `steps`."""
