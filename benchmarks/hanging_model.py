"""How long a caller waits when the model's provider hangs: python -m benchmarks.hanging_model"""

import json
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.calls import report
from benchmarks.calls.bookings import audio_of
from benchmarks.calls.callers import SALON_TIME, Caller, all_callers
from benchmarks.calls.clips import clip
from benchmarks.calls.line import TimedCall, last_words
from receptionist.conversations.hosted_reader import Guess
from receptionist.language.phrasing import Words
from receptionist.monitoring.circuit_breaker import FAILURES_BEFORE_REST
from receptionist.simulator import Carrier, ServerProcess

TARGET_SECONDS = 2.5
STREAM_CALLS, GATHER_CALLS = 6, 4
# The rules are unsure of each, and each ends after a different silence: puzzling, unfinished, and a question.
LINES = ("My fringe is a mess.", "My fringe got long because,", "Is the floor wooden?", "It got too shaggy.")
_UNCLEAR = json.dumps(dict.fromkeys(Guess.model_fields) | {"intent": "unclear", "service_ids": []})


class Provider(ThreadingHTTPServer):
    """It answers just often enough not to be skipped, and otherwise says nothing until the client gives up."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.asked = self.hung = 0


class _Handler(BaseHTTPRequestHandler):
    server: Provider

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.asked += 1
        if self.server.asked % FAILURES_BEFORE_REST:
            self.server.hung += 1
            self.rfile.read()
            return
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": _UNCLEAR}}]}).encode())


@contextmanager
def receptionist(voice_mode: str) -> Iterator[tuple[Carrier, Provider]]:
    with TemporaryDirectory(prefix="receptionist-benchmark-") as folder, Carrier() as carrier, Provider() as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        Path(folder, "business.toml").write_bytes((files("receptionist") / "templates" / "sample.toml").read_bytes())
        settings = carrier.environment | {
            "RECEPTIONIST_START_TIME": SALON_TIME.isoformat(),
            "RECEPTIONIST_VOICE_MODE": voice_mode,
            "RECEPTIONIST_LLM": "compatible:hangs",
            "RECEPTIONIST_COMPATIBLE_BASE_URL": f"http://127.0.0.1:{provider.server_port}/v1",
        }
        with ServerProcess(Path(folder), settings) as server:
            carrier.connect(server.url)
            process = psutil.Process(server.pid)
            while process.cpu_percent(interval=0.5) > 20:  # it is warming its fixed phrases
                pass
            yield carrier, provider
        provider.shutdown()


def lines_of(caller: Caller) -> list[str]:
    return [LINES[(caller.number + turn) % len(LINES)] for turn in range(2)]


def spoken_calls(callers: list[Caller]) -> list[float]:
    """From the last voiced sample until the answer itself plays, behind any holding phrase."""
    holding, one_speaker, waits = audio_of(Words("spoken", "US")("holding")), threading.Lock(), []
    clips = {caller: [clip(text, caller.voice) for text in lines_of(caller)] for caller in callers}

    def ring(caller: Caller) -> None:
        with TimedCall(carrier.tunnel, caller.phone) as line:
            line.await_reply(0)
            for mulaw in clips[caller]:
                line.hear_out(0.3)
                with one_speaker:  # so that a request to the provider belongs to this turn
                    line.hear_out(0)
                    hung_before = provider.hung
                    _, ended = line.say(mulaw)
                    line.await_reply(ended, holding)
                    if provider.hung == hung_before:
                        continue
                voiced = (each for each in line.since(ended) if len(set(each.audio)) > 1)
                waits.append(next(each.plays_at for each in voiced if each.audio not in holding) - ended)
                record = line.record()
                print(f"    {waits[-1]:.2f} s  {last_words(record, 'caller')} -> {last_words(record, 'receptionist')}")

    with receptionist("stream") as (carrier, provider), ThreadPoolExecutor(3) as threads:
        list(threads.map(ring, callers))
    return waits


def gather_calls(callers: list[Caller]) -> list[float]:
    """From Twilio's request to our response. Its own pause, recognition and voice come on top."""
    waits = []
    with receptionist("gather") as (carrier, provider):
        for caller in callers:
            call = carrier.dial(caller.phone)
            for text in lines_of(caller):
                hung_before, began = provider.hung, time.monotonic()
                call.say(text)
                if provider.hung > hung_before:
                    waits.append(time.monotonic() - began)
        carrier.hang_up_all()
    return waits


def main() -> None:
    callers = all_callers()
    for label, measure, count, pause_seconds in (
        ("Stream", spoken_calls, STREAM_CALLS, 0),
        ("Gather, with 1 s added for Twilio's pause", gather_calls, GATHER_CALLS, 1),
    ):
        print(label, flush=True)
        if not (waits := [pause_seconds + wait for wait in measure(callers[:count])]):
            raise SystemExit("The provider was never asked, so nothing was measured.")
        report.spread("answer, in turns where the provider hung", waits)
        report.target("longest, s", max(waits), TARGET_SECONDS)


if __name__ == "__main__":
    main()
