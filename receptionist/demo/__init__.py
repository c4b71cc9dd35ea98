"""One spoken call through the real server, with no settings."""

from receptionist.demo.spoken_call import DemoResult, run_demo

__all__ = ["DemoResult", "run_demo"]
