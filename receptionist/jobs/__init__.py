"""The outbox worker, and the work that it runs."""
