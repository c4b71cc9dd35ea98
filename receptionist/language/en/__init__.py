"""English: its grammar, consent words, examples and wording."""
