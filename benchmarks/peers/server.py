"""Answers one Twilio media stream with Pipecat. A program for Pipecat's environment, which lacks this project.

Arguments: the variant, the Whisper folder, the voice's .onnx file, and the descriptor of a listening socket.
"""

import asyncio
import socket
import sys
import time
from pathlib import Path
from typing import Annotated

import uvicorn
from fastapi import Body, FastAPI, WebSocket
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames.frames import (
    Frame,
    LLMContextFrame,
    LLMFullResponseEndFrame,
    LLMFullResponseStartFrame,
    LLMTextFrame,
    StartFrame,
)
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair, LLMUserAggregatorParams
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.runner.utils import parse_telephony_websocket
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.workers.runner import WorkerRunner
from tuned_whisper import TunedWhisperService

_RECOGNISERS = {"shipped": WhisperSTTService, "tuned": TunedWhisperService}


class ScriptedResponder(FrameProcessor):
    """Stands where a language model would, and takes no time."""

    def __init__(self) -> None:
        super().__init__()
        self.reply = ""
        self.running = asyncio.Event()

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, LLMContextFrame):
            for part in (LLMFullResponseStartFrame(), LLMTextFrame(self.reply), LLMFullResponseEndFrame()):
                await self.push_frame(part)
            return
        await self.push_frame(frame, direction)
        if isinstance(frame, StartFrame):
            self.running.set()


async def _until_idle() -> None:
    """A cancelled sentence goes on being synthesised in its thread, and would slow the next turn."""
    while True:
        before = time.process_time()
        await asyncio.sleep(0.2)
        if time.process_time() - before < 0.05:
            return


def create_app(variant: str, whisper: str, voice: Path) -> FastAPI:
    app = FastAPI()
    recogniser = _RECOGNISERS[variant](settings=WhisperSTTService.Settings(model=whisper))
    speaker = PiperTTSService(download_dir=voice.parent, settings=PiperTTSService.Settings(voice=voice.stem))
    responder = ScriptedResponder()
    user, assistant = LLMContextAggregatorPair(
        LLMContext(), user_params=LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())
    )

    @app.put("/next-reply")
    async def next_reply(text: Annotated[str, Body(embed=True)]) -> None:
        """Drops the rest of the last reply, so that a run need not listen to it. Returns when all is at rest."""
        await responder.running.wait()
        if responder.reply:
            await responder.broadcast_interruption()
        await _until_idle()
        responder.reply = text

    @app.websocket("/stream")
    async def stream(line: WebSocket) -> None:
        await line.accept()
        _, call = await parse_telephony_websocket(line)
        # With auto_hang_up, the serializer would call Twilio's real API.
        serializer = TwilioFrameSerializer(
            call["stream_id"], params=TwilioFrameSerializer.InputParams(auto_hang_up=False)
        )
        transport = FastAPIWebsocketTransport(
            line, FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True, serializer=serializer)
        )
        worker = PipelineWorker(
            Pipeline([transport.input(), recogniser, user, responder, speaker, transport.output(), assistant]),
            # The Whisper service does not resample, so it must be given 16 kHz.
            params=PipelineParams(audio_in_sample_rate=16000, audio_out_sample_rate=8000),
        )
        runner = WorkerRunner(handle_sigint=False)
        await runner.add_workers(worker)
        await runner.run()

    return app


def main(variant: str, whisper: str, voice: str, descriptor: str) -> None:
    config = uvicorn.Config(create_app(variant, whisper, Path(voice)), log_level="warning")
    uvicorn.Server(config).run([socket.socket(fileno=int(descriptor))])


if __name__ == "__main__":
    main(*sys.argv[1:])
