"""The learned parts of reading. They know no language: each language's folder holds what was trained for it."""
