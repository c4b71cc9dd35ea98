"""A poor telephone line: hiss, and frames that never arrive."""

import numpy as np

from receptionist.speech.codec import decode_mulaw, encode_mulaw

SPEECH_LEVEL = 0.1  # the RMS of a simulated caller


class Line:
    """One for each call. `noise_db` is how far the noise lies below the caller's voice; it goes on between words."""

    def __init__(self, noise_db: float | None = None, lost_share: float = 0.0, seed: int = 0) -> None:
        if not 0 <= lost_share <= 1:
            raise ValueError(f"lost_share must be between 0 and 1, not {lost_share}")
        self._noise_level = 0.0 if noise_db is None else SPEECH_LEVEL * 10 ** (-noise_db / 20)
        self._lost_share = lost_share
        self._random = np.random.default_rng(seed)

    def carry(self, frame: bytes) -> bytes | None:
        """The mu-law frame as it arrives, or None if it is lost."""
        if self._random.random() < self._lost_share:
            return None
        if not self._noise_level:
            return frame
        noise = self._random.normal(0, self._noise_level, len(frame)).astype(np.float32)
        return encode_mulaw(decode_mulaw(frame) + noise)
