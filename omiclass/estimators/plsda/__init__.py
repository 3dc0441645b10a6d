"""PLS-DA: the `classifier`, its fitted `models`, and their `fit`."""

from omiclass.estimators.plsda.classifier import PLSDAClassifier  # noqa: F401
