"""A simulated caller books a haircut at a sample salon, and corrects the day at the read-back."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from receptionist.extras import require_extra
from receptionist.settings import Settings
from receptionist.simulator import Carrier, ServerProcess, converse
from receptionist.simulator.carrier import caller_speech
from receptionist.speech.local_models import local_models
from receptionist.speech.piper_voice import PiperVoice

# The salon's clock is set, so that the call goes the same way on any day and at any hour.
SALON_TIME = datetime.fromisoformat("2027-03-01T10:00:00-05:00")
WANTED_START = datetime.fromisoformat("2027-03-03T15:00:00-05:00")
CALLER_NUMBER = "+12025550134"
CALLER_NAME = "David Miller"

SCRIPT = {
    "open": ["Hello, I would like to book a haircut on Tuesday at three in the afternoon."],
    "service": ["A haircut, please."],
    "staff": ["Anyone is fine."],
    "date": ["On Tuesday, please."],
    "time": ["At three in the afternoon."],
    "date_time": ["On Tuesday at three in the afternoon."],
    "name": [f"My name is {CALLER_NAME}."],
    "confirm": ["No, sorry, make it Wednesday instead.", "Yes, that is right."],
    "anything_else": ["No, that is all. Thank you, goodbye."],
}


@dataclass(frozen=True)
class DemoResult:
    bookings: list[dict[str, Any]]  # as GET /api/bookings gives them
    texts: list[str]
    reply_seconds: list[float]

    @property
    def faults(self) -> list[str]:
        """How the outcome differs from what the caller asked for."""
        if len(self.bookings) != 1:
            return [f"There are {len(self.bookings)} bookings, not one."]
        booking = self.bookings[0]
        checks = [
            ("status", booking["status"], "confirmed"),
            ("service", booking["service"], "haircut"),
            ("start", datetime.fromisoformat(booking["start"]), WANTED_START),
            ("name", booking["customer"]["name"], CALLER_NAME),
            ("phone", booking["customer"]["phone"], CALLER_NUMBER),
            ("number of texts", len(self.texts), 1),
        ]
        return [f"The {what} is {found}, not {wanted}." for what, found, wanted in checks if found != wanted]


def run_demo(recording: Path, on_line: Callable[[str, str], None], over_sip: bool = False) -> DemoResult:
    """`on_line` gets each speaker and their words, as the call goes. Over SIP, the carrier still sends the text."""
    if over_sip:
        require_extra("sip", "--sip")
    _prepare_speech()
    script = dict(SCRIPT)

    def follow(speaker: str, words: str) -> None:
        if words == SCRIPT["confirm"][-1]:  # asked afresh what they want, they do not book a second time
            script["open"] = SCRIPT["anything_else"]
        on_line(speaker, words)

    with TemporaryDirectory(prefix="receptionist-demo-") as folder, Carrier() as carrier, ExitStack() as line:
        Path(folder, "business.toml").write_bytes((files("receptionist") / "templates" / "sample.toml").read_bytes())
        settings = carrier.environment | {"RECEPTIONIST_START_TIME": SALON_TIME.isoformat()}
        trunk = None
        if over_sip:
            from receptionist.simulator.sip_trunk import SipTrunk  # noqa: PLC0415 - it needs the extra

            trunk = line.enter_context(SipTrunk(carrier.tunnel))
            settings |= trunk.environment
        with ServerProcess(Path(folder), settings) as server:
            carrier.connect(server.url)
            with (trunk or carrier).dial(CALLER_NUMBER) as call:
                try:
                    converse(call, script, on_line=follow)
                finally:
                    call.save_wav(recording)  # of most use when the call went wrong
            bookings = carrier.tunnel.api("/api/bookings")["bookings"]
            texts = carrier.texts.wait_for(CALLER_NUMBER) if bookings else []
    reply_seconds = [timing.seconds for timing in call.timings if timing.seconds is not None]
    return DemoResult(bookings, [text.body for text in texts], reply_seconds)


def _prepare_speech() -> None:
    """Download the server's models here, where the progress bars can be seen, and record the caller's lines."""
    defaults = local_models(Settings.model_construct())  # reads neither the environment nor .env
    defaults.recogniser_folder()
    PiperVoice(defaults.voice)
    for answers in SCRIPT.values():
        for answer in answers:
            caller_speech(answer)
