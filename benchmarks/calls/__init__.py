"""The parts of `benchmarks.voice`."""
