"""Which recogniser and voice a language gets on this machine. Only those are downloaded and loaded."""

from dataclasses import dataclass
from pathlib import Path

from receptionist.business.parts import ENGLISH, LANGUAGE_NAMES
from receptionist.settings import Settings
from receptionist.speech.engines import Recogniser
from receptionist.speech.model_files import default_cache_folder
from receptionist.speech.moonshine import Moonshine
from receptionist.speech.recogniser_files import MOONSHINE, converted_moonshine, converted_whisper


@dataclass(frozen=True)
class LocalModels:
    recogniser: str  # MOONSHINE, which knows only English, or a Whisper model such as openai/whisper-base
    voice: str  # a Piper voice; empty if the language has none
    language: str
    cache_folder: Path

    def recogniser_folder(self, fetch: bool = True) -> Path:
        if self.recogniser == MOONSHINE:
            return converted_moonshine(self.cache_folder, fetch)
        return converted_whisper(self.recogniser, self.cache_folder, fetch)

    def load_recogniser(self, workers: int = 1, threads: int = 1) -> Recogniser:
        if self.recogniser == MOONSHINE:
            return Moonshine(self.recogniser_folder())
        from receptionist.speech.whisper import Whisper  # noqa: PLC0415 - its runtime alone takes memory

        return Whisper(self.recogniser_folder(), self.language, workers=workers, threads=threads)


_BY_LANGUAGE = {"en": (MOONSHINE, "en_US-ljspeech-medium")}
_OTHERWISE = ("openai/whisper-base", "")


def local_models(settings: Settings, language: str = "en") -> LocalModels:
    """The settings overrule the language's own choice: any Whisper model, and a voice of that language."""
    recogniser, voice = _BY_LANGUAGE.get(language, _OTHERWISE)
    prefix = Path(settings.voice or "").name.partition("_")[0]
    if settings.voice and language == (prefix if prefix in LANGUAGE_NAMES else ENGLISH):
        voice = settings.voice
    if settings.whisper_model and (language == ENGLISH or not settings.whisper_model.endswith(".en")):
        recogniser = settings.whisper_model
    cache_folder = (settings.cache_folder or default_cache_folder()).expanduser()
    return LocalModels(recogniser, voice, language, cache_folder)
