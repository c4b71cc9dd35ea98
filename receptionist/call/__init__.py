"""Who speaks when on a call."""

from receptionist.call.loop import run_call

__all__ = ["run_call"]
