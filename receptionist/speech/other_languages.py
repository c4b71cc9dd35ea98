"""Speech in a business's languages other than English. Nothing here is loaded for a business that has none."""

import logging
from collections.abc import Mapping, Sequence

from receptionist.settings import Settings
from receptionist.speech.codec import Samples
from receptionist.speech.engines import Pace, Voice
from receptionist.speech.hosted import Engines, hosted_first
from receptionist.speech.local_models import local_models
from receptionist.speech.model_files import SpeechError
from receptionist.speech.phrase_cache import PhraseCache
from receptionist.speech.piper_voice import PiperVoice
from receptionist.speech.service import Speech
from receptionist.speech.whisper import Whisper

log = logging.getLogger(__name__)


class _NoVoice:
    """Stands where the local voice would, so that the English one never reads another language."""

    identity = "none"

    def speak(self, text: str, pace: Pace = "normal") -> Samples:
        raise SpeechError("There is no local voice for this language.")


def learn(speech: Speech, settings: Settings, phrases: Mapping[str, Sequence[str]]) -> None:
    """`phrases` has each language's fixed ones. Until one is loaded, or if it cannot be, the carrier speaks it."""
    for language in set(speech.others) - set(phrases):
        del speech.others[language]
    for language, fixed in phrases.items():
        try:
            if language not in speech.others:
                speech.others[language] = _load(speech, settings, language)
        except Exception as error:
            log.error("A call that opens in the language %s cannot be told from English: %s", language, error)
        if spoken := speech.speaking(language):
            spoken.warm(fixed)


def _load(english: Speech, settings: Settings, language: str) -> Speech:
    models = local_models(settings, language)
    whisper = Whisper(models.recogniser_folder(), language, workers=2, threads=1)
    voice: Voice = PiperVoice(models.voice) if models.voice else _NoVoice()
    folder = models.cache_folder / "phrases" / language
    engines = hosted_first(settings, Engines(whisper, voice, PhraseCache(folder, voice.identity), 2), folder, language)
    speech = Speech(engines.recogniser, engines.voice, english.new_detector, engines.cache, engines.workers)
    is_hosted = engines.voice.identity != voice.identity and "english" not in (settings.tts_model or "").lower()
    speech.has_voice = is_hosted or (bool(models.voice) and engines.voice.identity == voice.identity)
    english.language_odds = whisper.language_odds
    return speech
