"""Tables, queries, the unit of work, and the one migration history for both packages."""
