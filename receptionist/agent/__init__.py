"""The dialogue: a typed state machine that turns what a caller does into a reply."""
