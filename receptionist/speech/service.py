"""The speech models, loaded once and shared by all calls."""

import logging
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from receptionist.business.parts import ENGLISH
from receptionist.settings import Settings
from receptionist.speech.clauses import split_clauses
from receptionist.speech.codec import Samples, decode_mulaw, encode_mulaw
from receptionist.speech.detector import Detector, load_silero
from receptionist.speech.engines import Hint, Pace, Recogniser, Transcript, Voice
from receptionist.speech.hosted import Engines, hosted_first
from receptionist.speech.local_models import local_models
from receptionist.speech.model_files import SpeechError
from receptionist.speech.phrase_cache import PhraseCache
from receptionist.speech.piper_voice import PiperVoice
from receptionist.speech.pool import Job, Pool, Priority, give_way

log = logging.getLogger(__name__)

_MOST_LOAD_FOR_DRAFTS = 0.1  # of a core, for each worker
# Whisper translates words that it is wrongly told are in another language, so that one must be well ahead.
_LEAST_ODDS, _TIMES_LIKELIER = 0.1, 4


class Speech:
    """Hearing and speaking each have their own threads, so that neither queues behind the other."""

    def __init__(
        self,
        recogniser: Recogniser,
        voice: Voice,
        new_detector: Callable[[], Detector],
        cache: PhraseCache,
        workers: int = 1,
        change_voice: Callable[[str | None], None] = lambda _name: None,
    ) -> None:
        self._workers = workers
        self._change_voice = change_voice
        self.recogniser = recogniser
        self.voice = voice
        self.new_detector = new_detector
        self._cache = cache
        self._hearing = Pool("hearing", workers)
        # A caller waits in silence for a transcript, but most clauses are made while an earlier one plays.
        self._speaking = Pool("speaking", workers, gives_way=True)
        self._warming = ThreadPoolExecutor(1, "warming", initializer=give_way)
        self._closed = threading.Event()
        self.has_voice = True
        # On the English one, `other_languages.learn` sets these two.
        self.others: dict[str, Speech] = {}
        self.language_odds: Callable[[Samples], dict[str, float]] = lambda _samples: {}

    def speaking(self, language: str) -> "Speech | None":
        """None when no voice here can read the language."""
        speech = self if language == ENGLISH else self.others.get(language)
        return speech if speech and speech.has_voice else None

    def in_background(self, work: Callable[[], None]) -> Future[None]:
        return self._warming.submit(work)

    def recognise_any(self, mulaw: bytes, hint: Hint, likely: str, owner: str, priority: Priority) -> Job[Transcript]:
        """In the language that the sound is surely in, or else in the likely one."""
        known = {ENGLISH: self, **self.others}

        def transcribe(samples: Samples) -> Transcript:
            odds = self.language_odds(samples) if samples.any() else {}
            enough = max(_LEAST_ODDS, _TIMES_LIKELIER * odds.get(likely, 0))
            language = next((each for each in known if odds.get(each, 0) >= enough), likely)
            return known.get(language, self).recogniser.transcribe(samples, hint if language == likely else Hint())

        return self._hearing.submit(partial(transcribe, decode_mulaw(mulaw)), owner, priority)

    def recognise(self, mulaw: bytes, hint: Hint, owner: str, priority: Priority) -> Job[Transcript]:
        return self._hearing.submit(partial(self.recogniser.transcribe, decode_mulaw(mulaw), hint), owner, priority)

    def draft(self, mulaw: bytes, hint: Hint, owner: str) -> Job[Transcript] | None:
        """Drafts cost more in all than they save, so they are made only while a worker and a core are to spare."""
        pools = (self._hearing, self._speaking)
        is_calm = sum(pool.load for pool in pools) < _MOST_LOAD_FOR_DRAFTS * min(self._workers, 4)
        if self.recogniser.uses_drafts and self._workers > 1 and is_calm and all(pool.is_idle for pool in pools):
            return self.recognise(mulaw, hint, owner, Priority.SPARE)
        return None

    def choose_voice(self, name: str | None) -> Future[None]:
        """Speak in this local voice once it is downloaded, or for None in the usual one."""
        return self._warming.submit(self._choose_voice, name)

    def synthesise(self, clause: str, pace: Pace, owner: str, priority: Priority) -> Future[bytes]:
        """Mu-law audio. The future of a cached clause is already done."""
        if (mulaw := self._cache.get(clause, pace)) is None:
            return self._speaking.submit(partial(self._audio, clause, pace), owner, priority).future
        ready: Future[bytes] = Future()
        ready.set_result(mulaw)
        return ready

    def warm(self, phrases: Iterable[str]) -> Future[None]:
        """Cache these in the background, in order, while no call needs a model. They are kept on disk: no names."""
        clauses = dict.fromkeys(clause for phrase in phrases for clause in split_clauses(phrase))
        return self._warming.submit(self._warm, list(clauses))

    def close(self) -> None:
        self._closed.set()
        self._hearing.close()
        self._speaking.close()
        self._warming.shutdown(cancel_futures=True)
        for other in self.others.values():
            other.close()

    def _audio(self, clause: str, pace: Pace) -> bytes:
        if (mulaw := self._cache.get(clause, pace)) is None:
            identity = self.voice.identity
            mulaw = encode_mulaw(self.voice.speak(clause, pace))
            if identity == self.voice.identity:
                self._cache.put(clause, pace, mulaw)
        return mulaw

    def _choose_voice(self, name: str | None) -> None:
        self._change_voice(name)
        self._cache.switch_to(self.voice.identity)

    def _warm(self, clauses: list[str]) -> None:
        for clause in [clause for clause in clauses if not self._cache.load_fixed(clause)]:
            self._speaking.wait_until_idle()
            self._hearing.wait_until_idle()
            if self._closed.is_set():
                return
            try:
                self._cache.save_fixed(clause, self._audio(clause, "normal"))
            except Exception:
                log.exception("A fixed phrase could not be synthesised")


def load_speech(settings: Settings, language: str = "en", chosen_voice: str | None = None) -> Speech:
    """Downloads the models on first use, and runs each once so that the first caller does not wait for that."""
    models = local_models(settings, language)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = settings.speech_workers or min(max(cores // 2, 2), cores, 4)
    # A second thread saves Whisper a fifth of the time, but stalls when other work takes its core.
    recogniser = models.load_recogniser(workers, threads=2 if cores >= 2 * workers else 1)
    voice = _first_voice(chosen_voice, models.voice)
    recogniser.transcribe(voice.speak("Good morning."), Hint())

    def change_voice(name: str | None) -> None:
        try:
            voice.become(name or models.voice)
        except SpeechError as error:
            log.warning("The voice stays as it is. %s", error)

    phrases = models.cache_folder / "phrases"
    local = Engines(recogniser, voice, PhraseCache(phrases, voice.identity), workers)
    engines = hosted_first(settings, local, phrases, language)
    new_detector = partial(Detector, load_silero())
    return Speech(engines.recogniser, engines.voice, new_detector, engines.cache, engines.workers, change_voice)


def _first_voice(chosen: str | None, usual: str) -> PiperVoice:
    """A voice that the owner chose, and that cannot be downloaded, must not keep the phone from being answered."""
    if chosen:
        try:
            return PiperVoice(chosen)
        except SpeechError as error:
            log.warning("The usual voice stands in for the chosen one. %s", error)
    return PiperVoice(usual)
