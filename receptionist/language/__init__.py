"""From words to meaning, and from values to words."""
