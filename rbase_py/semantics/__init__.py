"""R's semantics: its factors, lists, random numbers, ranks, sums and graphical parameters."""
