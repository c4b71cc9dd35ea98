"""Starts the Pipecat server in its own environment, and times its replies with the simulator's media stream."""

import math
import os
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

import httpx
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from receptionist.settings import Settings
from receptionist.simulator.stream import MediaStream
from receptionist.simulator.tunnel import new_sid
from receptionist.speech.codec import decode_mulaw
from receptionist.speech.local_models import local_models
from receptionist.speech.model_files import default_cache_folder
from receptionist.speech.piper_voice import voice_files
from receptionist.speech.recogniser_files import converted_whisper

Variant = Literal["shipped", "tuned"]

_START_SECONDS = 120
_REPLY_SECONDS = 10  # Pipecat holds a turn that sounds unfinished for 3 s, and gives up on one after 5 s
_QUIET_SECONDS = 0.3


class PeerError(Exception):
    """The peer did not start, or broke off the call."""


def measure(variant: Variant, turns: list[tuple[bytes, str]], python: Path) -> list[float]:
    """For each (mu-law clip, reply), the seconds from the last voiced sample to the first audio; inf if none came.

    `python` is the interpreter of an environment with this folder's requirements.txt.
    """
    if not turns:
        return []
    with (
        _server(variant, python) as address,
        httpx.Client(base_url=f"http://{address}", timeout=_START_SECONDS, trust_env=False) as control,
        connect(f"ws://{address}/stream", open_timeout=_START_SECONDS, proxy=None) as line,
        closing(MediaStream(line, new_sid("AC"), new_sid("CA"), {})) as stream,
    ):
        warm_up = turns[0]
        return [_time_turn(stream, control, clip, reply) for clip, reply in [warm_up, *turns]][1:]


def _time_turn(stream: MediaStream, control: httpx.Client, clip: bytes, reply: str) -> float:
    control.put("/next-reply", json={"text": reply}).raise_for_status()
    if not stream.wait_until(lambda: stream.quiet_seconds >= _QUIET_SECONDS, _REPLY_SECONDS):
        raise PeerError("its last reply did not stop")
    stream.speak(decode_mulaw(clip))
    stream.wait_until(lambda: stream.timings[-1].first_audio is not None, _REPLY_SECONDS)
    if stream.closed:
        raise PeerError("it closed the stream")
    seconds = stream.timings[-1].seconds
    return math.inf if seconds is None else seconds


@contextmanager
def _server(variant: Variant, python: Path) -> Iterator[str]:
    """Yields the host and port. Connections wait on the socket while the models load."""
    if not python.is_file():
        raise PeerError(f"There is no {python}. Install benchmarks/peers/requirements.txt in a new environment.")
    defaults = local_models(Settings.model_construct())  # reads neither the environment nor .env
    whisper = converted_whisper("openai/whisper-base", default_cache_folder())
    voice, _ = voice_files(defaults.voice)
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "LOGURU_LEVEL": "WARNING"}
    if variant == "tuned":
        environment["OPENBLAS_NUM_THREADS"] = "1"  # we too keep spinning BLAS threads off Whisper's cores
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
            arguments = [Path(__file__).with_name("server.py"), variant, whisper, voice, str(listener.fileno())]
            process = subprocess.Popen(
                [python, *arguments], pass_fds=[listener.fileno()], env=environment, stdout=log, stderr=log
            )
        try:
            yield f"127.0.0.1:{port}"
        except (PeerError, OSError, WebSocketException, httpx.HTTPError) as error:
            log.seek(0)
            raise PeerError(f"Pipecat ({variant}) failed: {error}\n{log.read()[-3000:]}") from error
        finally:
            process.kill()
            process.wait()
