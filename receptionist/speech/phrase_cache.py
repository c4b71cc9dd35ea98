"""Audio that has been synthesised before."""

import hashlib
import logging
import tempfile
import threading
from collections import OrderedDict
from pathlib import Path

from receptionist.speech.engines import Pace

log = logging.getLogger(__name__)


class PhraseCache:
    """Recent phrases stay in memory. Only fixed ones go to disk, since the others may name a caller."""

    def __init__(self, folder: Path, voice_identity: str, most_bytes: int = 32_000_000) -> None:
        self._folder = folder
        self._voice_identity = voice_identity
        self._most_bytes = most_bytes  # a second takes 8,000
        self._bytes = 0
        self._recent: OrderedDict[tuple[str, Pace], bytes] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, text: str, pace: Pace) -> bytes | None:
        with self._lock:
            if (mulaw := self._recent.get((text, pace))) is not None:
                self._recent.move_to_end((text, pace))
            return mulaw

    def put(self, text: str, pace: Pace, mulaw: bytes) -> None:
        with self._lock:
            self._bytes += len(mulaw) - len(self._recent.pop((text, pace), b""))
            self._recent[text, pace] = mulaw
            while self._bytes > self._most_bytes:
                self._bytes -= len(self._recent.popitem(last=False)[1])

    def switch_to(self, voice_identity: str) -> None:
        with self._lock:
            if voice_identity != self._voice_identity:
                self._voice_identity, self._bytes = voice_identity, 0
                self._recent.clear()

    def load_fixed(self, text: str) -> bool:
        try:
            self.put(text, "normal", self._file(text).read_bytes())
        except OSError:
            return False
        return True

    def save_fixed(self, text: str, mulaw: bytes) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as draft:
                draft.write(mulaw)
            Path(draft.name).replace(self._file(text))
        except OSError as error:
            log.warning("A phrase could not be kept for the next start: %s", error)

    def _file(self, text: str) -> Path:
        digest = hashlib.sha256(f"{self._voice_identity}\n{text}".encode()).hexdigest()
        return self._folder / f"{digest[:32]}.ulaw"
