"""scikit-learn classifiers over the kernels of the four ports."""
