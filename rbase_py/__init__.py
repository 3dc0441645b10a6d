"""What the four ports need of R itself, one module per subject. Not public."""
