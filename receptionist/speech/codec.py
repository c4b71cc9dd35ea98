"""G.711 mu-law, the audio format of a phone line."""

import io
import wave

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 8000
Samples = NDArray[np.float32]  # mono, between -1 and 1

_FULL_SCALE = 32768
_BIAS = 132
_LOUDEST = 32635


def _levels() -> Samples:
    bits = 255 - np.arange(256)  # codes travel inverted
    magnitude = (((bits & 15) * 8 + _BIAS) << (bits >> 4 & 7)) - _BIAS
    return np.asarray(np.where(bits & 128, -magnitude, magnitude) / _FULL_SCALE, np.float32)


_LEVEL_OF_CODE = _levels()


def decode_mulaw(mulaw: bytes) -> Samples:
    return _LEVEL_OF_CODE[np.frombuffer(mulaw, np.uint8)]


def encode_mulaw(samples: Samples) -> bytes:
    biased = np.minimum(np.abs(samples) * _FULL_SCALE, _LOUDEST).astype(np.int32) + _BIAS
    segment = np.frexp(biased)[1] - 8
    bits = np.where(samples < 0, 128, 0) | segment << 4 | biased >> (segment + 3) & 15
    return bytes((255 - bits).astype(np.uint8))


def softened(mulaw: bytes) -> bytes:
    return encode_mulaw(decode_mulaw(mulaw) * np.float32(0.5))


def as_wav(samples: Samples) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        wav.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return file.getvalue()


def silence(seconds: float) -> bytes:
    return b"\xff" * round(seconds * SAMPLE_RATE)
