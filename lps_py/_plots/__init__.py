"""Drawing with matplotlib, which loads on first use."""
