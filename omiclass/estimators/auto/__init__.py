"""`AutoClassifier`. A fit goes from `screen` through `linear` to `stack`; a call, through `fitted`."""

from omiclass.estimators.auto.classifier import AutoClassifier

__all__ = ["AutoClassifier"]
