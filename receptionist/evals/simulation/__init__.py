"""A seeded fault simulation of the real agent, tools, calendar and outbox. See docs/developer/testing.md."""
