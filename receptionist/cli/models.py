"""`receptionist models`."""

from typing import Annotated

import typer

from receptionist.business.parts import ENGLISH, LANGUAGE_NAMES
from receptionist.language.interface import language_for
from receptionist.language.model.sentences import SentenceModel
from receptionist.settings import load_settings
from receptionist.speech import SpeechError, load_speech
from receptionist.speech.local_models import local_models

_LONGEST_DOWNLOAD_SECONDS = 3600


def models(
    language: Annotated[str, typer.Option(help="Also fetch the models of this language, such as es.")] = ENGLISH,
) -> None:
    """Download, convert and try the local models, so that the server starts without the network."""
    if language not in LANGUAGE_NAMES:
        raise typer.BadParameter(f"choose from {', '.join(LANGUAGE_NAMES)}", param_hint="--language")
    settings = load_settings()
    if settings.voice_mode == "stream":
        load_speech(settings).close()
        chosen = local_models(settings)
        print(f"{chosen.recogniser} and {chosen.voice} are ready.")
    try:
        SentenceModel()
    except Exception as error:  # the hub's client, its HTTP library and the runtime share no base
        raise SpeechError(
            f"Could not get the sentence model from Hugging Face ({type(error).__name__}). Check the connection."
        ) from error
    print("The sentence model is ready.")
    if language != ENGLISH:
        if settings.voice_mode == "stream":
            local_models(settings, language).recogniser_folder()
        if language_for(language).sentences.get(_LONGEST_DOWNLOAD_SECONDS) is None:
            raise SpeechError(f"Could not get the model that reads {LANGUAGE_NAMES[language]}. Check the connection.")
        print(f"The models for {LANGUAGE_NAMES[language]} are ready.")
