"""PPC: the `classifier`, its fitted state in `peaks`, and its `figure`."""

from omiclass.estimators.ppc.classifier import PPCClassifier  # noqa: F401
