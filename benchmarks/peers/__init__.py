"""Pipecat as a peer for the reply-time benchmark, with our model files, on the same simulated line."""

from benchmarks.peers.driver import PeerError, Variant, measure

__all__ = ["PeerError", "Variant", "measure"]
