"""Lets the owner hear each voice say their greeting and their names, as it would sound on the phone."""

import threading

from fastapi import APIRouter
from fastapi.responses import Response

from receptionist.agent.wording import fixed_spoken_phrases
from receptionist.business.voice import PIPER_VOICES
from receptionist.speech import SpeechError
from receptionist.speech.codec import as_wav, decode_mulaw, encode_mulaw
from receptionist.speech.piper_voice import PiperVoice
from receptionist.web.pages.rendering import templates
from receptionist.web.pages.shell import OwnerPageDep, PageError

router = APIRouter()
templates.globals["voice_names"] = tuple(PIPER_VOICES)

_MOST_NAMES = 12
_ONE_AT_A_TIME = threading.Lock()  # a voice takes 100 MB and a core


@router.get("/voice-samples/{name}")
def sample(page: OwnerPageDep, name: str) -> Response:
    business = page.business
    if (model := next((model for known, model in PIPER_VOICES.items() if known == name), None)) is None:
        raise PageError(404, "There is no such voice.")
    names = [*(each.word for each in business.voice.pronunciations), *(member.name for member in business.staff)]
    said = business.voice.aloud(", ".join(list(dict.fromkeys(names))[:_MOST_NAMES]))
    try:
        with _ONE_AT_A_TIME:
            audio = PiperVoice(model).speak(f"{fixed_spoken_phrases(business)[0]} {said}.")
    except SpeechError as error:
        raise PageError(503, str(error)) from error
    wav = as_wav(decode_mulaw(encode_mulaw(audio)))
    return Response(wav, media_type="audio/wav", headers={"Cache-Control": "no-store"})
