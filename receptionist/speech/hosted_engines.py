"""A recogniser and a voice at any endpoint that follows OpenAI's audio API."""

import asyncio
import io
import threading
import wave
from collections.abc import Coroutine
from typing import Any, TypeVar

import httpx2
import numpy as np
import openai
import soxr

from receptionist.speech.codec import SAMPLE_RATE, Samples, as_wav
from receptionist.speech.engines import Hint, Pace, Transcript, repeats_prompt, tidy
from receptionist.speech.piper_voice import levelled, trimmed

Result = TypeVar("Result")

_KEEP_ALIVE_SECONDS = 60  # with the SDK's five, most turns would pay for a new TLS handshake
_SHORTEST_UPLOAD_SAMPLES = SAMPLE_RATE // 5  # OpenAI refuses less than a tenth of a second
_MOST_PROMPT_CHARACTERS = 600
_MOST_AUDIO_BYTES = 10_000_000
_SLOW_SPEED = 0.8
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}


class BadAnswerError(Exception):
    """The provider reported success but sent nothing usable. The SDK does not check."""


class Endpoint:
    """The SDK's time-out limits each read, not the request. So requests run on a loop, where they can be cancelled."""

    def __init__(self, base_url: str, api_key: str | None, deadline_seconds: float) -> None:
        self.base_url = base_url
        self._api_key = api_key or "none"  # the SDK insists on one, and would take OPENAI_API_KEY
        self._deadline_seconds = deadline_seconds
        http = openai.DefaultAsyncHttpxClient(
            limits=httpx2.Limits(max_connections=None, keepalive_expiry=_KEEP_ALIVE_SECONDS),
            follow_redirects=False,  # a caller's voice goes only where the settings say
            event_hooks={"request": [self._keep_own_headers]},
        )
        client = openai.AsyncOpenAI(base_url=base_url, api_key=self._api_key, max_retries=0, http_client=http)
        # The SDK imports these on first use, which would eat the first caller's deadline.
        self.transcriptions = client.audio.transcriptions
        self.speech = client.audio.speech.with_streaming_response
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="hosted speech", daemon=True).start()

    def run(self, request: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(asyncio.wait_for(request, self._deadline_seconds), self._loop).result()

    async def _keep_own_headers(self, request: httpx2.Request) -> None:
        """The SDK adds headers from OPENAI_ variables, which are no business of another vendor."""
        for name in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[name]
        request.headers["authorization"] = f"Bearer {self._api_key}"


class HostedRecogniser:
    uses_drafts = False

    def __init__(self, endpoint: Endpoint, model: str, language_field: str = "language", language: str = "en") -> None:
        self._language = language
        self._endpoint = endpoint
        self._model = model
        self._language_field = language_field

    def transcribe(self, samples: Samples, hint: Hint) -> Transcript:
        if not samples.any():
            return Transcript()
        prompt = ", ".join(hint.vocabulary)[:_MOST_PROMPT_CHARACTERS]
        answer = self._endpoint.run(
            self._endpoint.transcriptions.create(
                file=(
                    "speech.wav",
                    as_wav(np.pad(samples, (0, max(_SHORTEST_UPLOAD_SAMPLES - len(samples), 0)))),
                    "audio/wav",
                ),
                model=self._model,
                response_format="json",
                prompt=prompt or openai.omit,
                language=self._language if self._language_field == "language" else openai.omit,
                languages=[self._language] if self._language_field == "languages" else openai.omit,
            )
        )
        if not isinstance(text := getattr(answer, "text", None), str):
            raise BadAnswerError
        return Transcript("" if repeats_prompt(text, prompt) else tidy(text))


class HostedVoice:
    def __init__(self, endpoint: Endpoint, model: str, voice: str) -> None:
        self.identity = f"hosted {endpoint.base_url} {model} {voice}"
        self._endpoint = endpoint
        self._model = model
        self._voice = voice

    def speak(self, text: str, pace: Pace = "normal") -> Samples:
        if not any(character.isalnum() for character in text):
            return np.zeros(0, np.float32)
        samples = levelled(trimmed(_from_wav(self._endpoint.run(self._download(text, pace)))))
        if not samples.any():
            raise BadAnswerError
        return samples

    async def _download(self, text: str, pace: Pace) -> bytes:
        audio = bytearray()
        async with self._endpoint.speech.create(
            model=self._model,
            voice=self._voice,
            input=text,
            response_format="wav",  # vendors' rates differ, and only WAV states its own
            speed=_SLOW_SPEED if pace == "slow" else openai.omit,
        ) as response:
            async for chunk in response.iter_bytes():
                audio += chunk
                if len(audio) > _MOST_AUDIO_BYTES:
                    raise BadAnswerError
        return bytes(audio)


def _from_wav(audio: bytes) -> Samples:
    with wave.open(io.BytesIO(audio)) as wav:
        if wav.getsampwidth() != 2 or wav.getframerate() < SAMPLE_RATE:
            raise BadAnswerError
        frames = np.frombuffer(wav.readframes(wav.getnframes()), "<i2").reshape(-1, wav.getnchannels())
        mono = frames.mean(axis=1, dtype=np.float32) / np.float32(32768)
        return np.asarray(soxr.resample(mono, wav.getframerate(), SAMPLE_RATE), np.float32)
