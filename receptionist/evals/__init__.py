"""Measuring the wired receptionist."""
