"""Scheduling rules, availability and guarded writes. Knows nothing of phones or customers."""
