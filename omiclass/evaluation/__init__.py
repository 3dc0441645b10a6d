"""Validation: `evaluate` for whole models, `repeated_holdout` for each class against the rest."""
