"""The wired app with its real SIP stack, in this process. Signalling and RTP are real; speech is stood in for.

The stand-in voice is a short tone a clause, and the recogniser is told beforehand what the caller's tone means.
"""

import asyncio
import itertools
import time
from collections import deque
from contextlib import ExitStack
from dataclasses import dataclass
from unittest.mock import patch

import httpx
import numpy as np
import pytest

from receptionist import app
from receptionist.simulator.sip_trunk import SipTrunk, free_udp_port
from receptionist.speech import Speech
from receptionist.speech.codec import SAMPLE_RATE
from receptionist.speech.detector import Detector
from receptionist.speech.engines import Transcript
from receptionist.speech.phrase_cache import PhraseCache
from receptionist.telephony.draining import LiveCalls
from receptionist.telephony.sip.line import SipLine
from tests.telephony.conftest import served, stored

FRONT_DESK = "+12025550100"
_numbers = itertools.count(100)
_days = itertools.cycle(day for day in range(9, 31) if day % 7)  # of March, without its Sundays


def tone(seconds, hertz=300):
    return (0.2 * np.sin(np.arange(int(seconds * SAMPLE_RATE)) * 2 * np.pi * hertz / SAMPLE_RATE)).astype(np.float32)


def until(holds, seconds=15):
    deadline = time.monotonic() + seconds
    while not (result := holds()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


class Tones:
    """The voice, the recogniser, and the model behind the detector."""

    identity, uses_drafts = "tones", False

    def __init__(self):
        self.meaning = ""
        self.spoken = deque(maxlen=50)
        self.lengths = {}  # seconds, for the clauses that hold these words

    def speak(self, text, pace="normal"):
        self.spoken.append(text)
        return tone(next((seconds for words, seconds in self.lengths.items() if words in text), 0.04))

    def transcribe(self, samples, hint):
        self.heard_seconds = (np.abs(samples) > 0.005).sum() / SAMPLE_RATE
        return Transcript(self.meaning)

    def run(self, outputs, inputs):
        return np.array(float(np.abs(inputs["input"]).mean() > 0.02)), inputs["state"]


class NoCache(PhraseCache):
    def get(self, text, pace):
        return None

    def load_fixed(self, text):
        return True


@dataclass
class Office:
    carrier: object
    trunk: SipTrunk
    tones: Tones
    folder: object
    calls: LiveCalls
    loop: asyncio.AbstractEventLoop

    def ring(self, phone, **options):
        return self.trunk.dial(phone, listen=False, **options)

    def answered(self, phone, **options):
        call = self.ring(phone, **options)
        assert call.wait_for_answer() == 200
        until(lambda: call.stream.reply_seconds > 0)
        return call

    def record(self, call):
        return self.carrier.tunnel.api(f"/api/calls/{call.sid}")

    def said(self, call):
        return [turn["text"] for turn in self.record(call)["turns"] if turn["speaker"] == "receptionist"]

    def hear_out(self, call):
        assert call.stream.wait_until(lambda: call.stream.reply_seconds > 0 and call.stream.quiet_seconds > 0.45, 15)

    def say(self, call, words):
        """Returns the question that follows, without waiting to hear it."""
        replies, self.tones.meaning = len(self.said(call)), words
        call.stream.speak(tone(0.3))
        until(lambda: len(self.said(call)) > replies)
        return self.record(call)["asked"]

    def at_read_back(self, phone, **options):
        call = self.answered(phone, **options)
        wish = f"I'd like a haircut with Maria on March {next(_days)} at 11 am. My name is Dana Reed."
        assert self.say(call, wish) == "confirm"
        return call

    def bookings(self, phone):
        return self.carrier.tunnel.api(f"/api/bookings?phone=%2B{phone[1:]}")["bookings"]

    def rows(self, query):
        return stored(self.folder, query)

    def inbox(self, phone):
        return [kind for (kind,) in self.rows(f"SELECT kind FROM inbox_item WHERE phone = '{phone}'")]  # noqa: S608

    def metric(self, name):
        tunnel = self.carrier.tunnel
        headers = {"Authorization": f"Bearer {tunnel.api_token}"}
        page = httpx.get(f"{tunnel.server_url}/metrics", headers=headers, trust_env=False).text
        return next((float(line.split()[-1]) for line in page.splitlines() if line.startswith(name)), 0)

    def begin_draining(self):
        return asyncio.run_coroutine_threadsafe(self.calls.finish(), self.loop)

    def is_idle(self):
        return self.metric('receptionist_sip_live_calls{direction="in"}') == 0


@pytest.fixture(scope="module")
def _offices(tmp_path_factory):
    """A process can run one SIP stack. So a server is kept until a test wants another."""
    running = {}

    started = []

    async def start(line, real_start=SipLine.start):
        started[:] = line._live_calls, asyncio.get_running_loop()
        await real_start(line)

    def office(top="", tables="", **changes):
        if (key := (top, tables, *sorted(changes.items()))) not in running:
            stack.close()
            running.clear()
            folder, tones, port = tmp_path_factory.mktemp("sip"), Tones(), free_udp_port()
            speech = Speech(tones, tones, lambda: Detector(tones), NoCache(folder, tones.identity))
            line = {"RECEPTIONIST_SIP_LISTEN": f"127.0.0.1:{port}", "RECEPTIONIST_SIP_ALLOW": "127.0.0.1"}
            with patch.object(app, "load_speech", lambda *_, **__: speech), patch.object(SipLine, "start", start):
                carrier = stack.enter_context(served(folder, top, tables, **line | changes))
            running[key] = Office(
                carrier, stack.enter_context(SipTrunk(carrier.tunnel, server_port=port)), tones, folder, *started
            )
        return running[key]

    with ExitStack() as stack:
        yield office, running


@pytest.fixture
def open_office(_offices):
    office, running = _offices
    yield office
    for each in running.values():
        trunk = each.trunk
        trunk.hang_up_all()
        until(each.is_idle)
        trunk.staff, trunk.referrals_end_in, trunk.referred_to, trunk.dialled = 200, 200, [], []
        each.tones.lengths.clear()


@pytest.fixture
def office(open_office):
    return open_office()


@pytest.fixture
def phone():
    return f"+14155550{next(_numbers)}"
