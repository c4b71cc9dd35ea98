"""Adapters that deliver a message. They know nothing of the database."""
