"""Plain SIP, on the baresip stack. Only `caller_id` can be imported without the `sip` extra."""
