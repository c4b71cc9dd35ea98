"""Callers' lines as audio. They are made before any call, and kept on disk for the next run."""

import hashlib
from functools import cache

import numpy as np

from receptionist.simulator.call_audio import VOICED_LEVEL
from receptionist.simulator.carrier import caller_speech
from receptionist.speech.codec import decode_mulaw, encode_mulaw
from receptionist.speech.model_files import default_cache_folder

_LONGEST_HOLE_SAMPLES = 1200  # 150 ms
VOICES = ("en_US-john-medium", "en_US-kristin-medium")


def spoken(text: str, voice: str) -> bytes:
    file = default_cache_folder() / "benchmark" / hashlib.sha256(f"{voice}\n{text}".encode()).hexdigest()[:32]
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(encode_mulaw(caller_speech(text, voice)))
    return file.read_bytes()


@cache
def fluent_clip(text: str, voice: str) -> bytes:
    """With no pause of its own: the synthesiser sometimes leaves a hole of a second or more in mid-sentence."""
    mulaw = clip(text, voice)
    voiced = np.abs(decode_mulaw(mulaw)) > VOICED_LEVEL
    places = np.arange(len(voiced))
    silent_for = places - np.maximum.accumulate(np.where(voiced, places, 0))
    return np.frombuffer(mulaw, np.uint8)[silent_for <= _LONGEST_HOLE_SAMPLES].tobytes()


@cache
def clip(text: str, voice: str) -> bytes:
    """From the first voiced sample to the last."""
    mulaw = spoken(text, voice)
    voiced = np.flatnonzero(np.abs(decode_mulaw(mulaw)) > VOICED_LEVEL)
    return mulaw[voiced[0] : voiced[-1] + 1]
