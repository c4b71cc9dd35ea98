"""Hosted speech first, where it is set up, with the local models standing in whenever it fails."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from receptionist.monitoring.circuit_breaker import CircuitBreaker
from receptionist.settings import Settings
from receptionist.speech.codec import Samples
from receptionist.speech.engines import Hint, Pace, Recogniser, Transcript, Voice
from receptionist.speech.phrase_cache import PhraseCache
from receptionist.speech.pool import Pool, Priority

log = logging.getLogger(__name__)

Result = TypeVar("Result")

_THREADS_FOR_A_CALL = 4  # a request that is no longer wanted keeps its thread until the deadline


class Breaker:
    """Turns a provider's failures into None, and skips it while it keeps failing."""

    def __init__(self, name: str, seconds_now: Callable[[], float] = time.monotonic) -> None:
        self._name = name
        self._circuit = CircuitBreaker(seconds_now)

    def attempt(self, request: Callable[[], Result]) -> Result | None:
        if not self._circuit.allows_a_try():
            return None
        try:
            result = request()
        except Exception as error:
            self._circuit.note(answered=False)
            # Not the error's message, which may quote the caller or the key.
            cause = f"{type(error).__name__} {getattr(error, 'status_code', '')}".strip()
            log.warning("Hosted %s failed with %s, so the local model stands in.", self._name, cause)
            return None
        self._circuit.note(answered=True)
        return result


class FallbackRecogniser:
    """Many threads may wait on the provider, but only `workers` run the local model."""

    def __init__(self, hosted: Recogniser | None, local: Recogniser, workers: int) -> None:
        self.uses_drafts = (hosted or local).uses_drafts
        self._hosted = hosted
        self._local = local
        self._breaker = Breaker("transcription")
        self._pool = Pool("local hearing", workers)

    def transcribe(self, samples: Samples, hint: Hint) -> Transcript:
        text = self._breaker.attempt(partial(self._hosted.transcribe, samples, hint)) if self._hosted else None
        return _run(self._pool, partial(self._local.transcribe, samples, hint)) if text is None else text


class FallbackVoice:
    def __init__(self, hosted: Voice | None, local: Voice, workers: int) -> None:
        self._hosted = hosted
        self._local = local
        self._breaker = Breaker("speech")
        self._pool = Pool("local speaking", workers, gives_way=True)
        self._this_thread = threading.local()

    @property
    def identity(self) -> str:
        return (self._hosted or self._local).identity

    def speak(self, text: str, pace: Pace = "normal") -> Samples:
        samples = self._breaker.attempt(partial(self._hosted.speak, text, pace)) if self._hosted else None
        self._this_thread.stood_in = self._hosted is not None and samples is None
        return _run(self._pool, partial(self._local.speak, text, pace)) if samples is None else samples

    def just_stood_in(self) -> bool:
        """True once, if this thread's last audio was the stand-in's."""
        stood_in: bool = vars(self._this_thread).pop("stood_in", False)
        return stood_in


class OwnVoiceCache(PhraseCache):
    """Turns away the stand-in's audio, which would otherwise go on playing long after the provider came back."""

    def __init__(self, folder: Path, voice: FallbackVoice) -> None:
        super().__init__(folder, voice.identity)
        self._voice = voice

    def put(self, text: str, pace: Pace, mulaw: bytes) -> None:
        if not self._voice.just_stood_in():
            super().put(text, pace, mulaw)

    def save_fixed(self, text: str, mulaw: bytes) -> None:
        if self.get(text, "normal") == mulaw:
            super().save_fixed(text, mulaw)


@dataclass(frozen=True)
class Engines:
    recogniser: Recogniser
    voice: Voice
    cache: PhraseCache
    workers: int


def hosted_first(settings: Settings, local: Engines, phrase_folder: Path, language: str = "en") -> Engines:
    """`local` itself, unless the settings name a provider."""
    recogniser, voice = hosted_recogniser(settings, language), hosted_voice(settings)
    if recogniser is None and voice is None:
        return local
    fallback_voice = FallbackVoice(voice, local.voice, local.workers)
    return Engines(
        FallbackRecogniser(recogniser, local.recogniser, local.workers),
        fallback_voice,
        OwnVoiceCache(phrase_folder, fallback_voice) if voice else local.cache,
        workers=_THREADS_FOR_A_CALL * settings.most_stream_calls,
    )


def hosted_recogniser(settings: Settings, language: str = "en") -> Recogniser | None:
    if not (settings.transcription_base_url and settings.transcription_model):
        return None
    from receptionist.speech.hosted_engines import Endpoint, HostedRecogniser  # noqa: PLC0415 - its SDK is large

    endpoint = Endpoint(
        settings.transcription_base_url, settings.transcription_api_key, settings.transcription_deadline_seconds
    )
    return HostedRecogniser(endpoint, settings.transcription_model, settings.transcription_language_field, language)


def hosted_voice(settings: Settings) -> Voice | None:
    if not (settings.tts_base_url and settings.tts_model and settings.tts_voice):
        return None
    from receptionist.speech.hosted_engines import Endpoint, HostedVoice  # noqa: PLC0415 - its SDK is large

    endpoint = Endpoint(settings.tts_base_url, settings.tts_api_key, settings.tts_deadline_seconds)
    return HostedVoice(endpoint, settings.tts_model, settings.tts_voice)


def _run(pool: Pool, work: Callable[[], Result]) -> Result:
    return pool.submit(work, "", Priority.WAITED_FOR).future.result()
