"""Builds the trained parts of a language from its examples. Nothing here is installed with the product."""
