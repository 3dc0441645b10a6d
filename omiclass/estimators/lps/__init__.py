"""LPS, PRPS and PS: the `classifier`, its fitted `signatures`, and their `fit`."""
