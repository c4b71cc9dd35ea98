"""Who speaks when on a call."""
