"""`receptionist models`."""

from receptionist.language.model.sentences import SentenceModel
from receptionist.settings import load_settings
from receptionist.speech import SpeechError, load_speech
from receptionist.speech.local_models import local_models


def models() -> None:
    """Download, convert and try the local models, so that the server starts without the network."""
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
