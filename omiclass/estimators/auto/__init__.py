"""`AutoClassifier`. A fit goes through `screen`, `linear` and `stack`; a call through `fitted`."""

from omiclass.estimators.auto.classifier import AutoClassifier

__all__ = ["AutoClassifier"]
