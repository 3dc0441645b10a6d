"""Repeated hold-out, one class against the rest."""
