"""The phone: one policy for every call, and an adapter for each kind of line (`twilio`, `sip`)."""
