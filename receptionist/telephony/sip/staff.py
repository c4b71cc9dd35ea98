"""Reaching a person over SIP: by asking the far end to move the call, or by a second call that we join to it."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from enum import Enum, auto
from typing import Any

import numpy as np
from baresip import BaresipError, TransferFailed

from receptionist.call.transport import Audio, Closed, Key, Played
from receptionist.speech.codec import SAMPLE_RATE, encode_mulaw, silence
from receptionist.telephony.sip.leg import Leg
from receptionist.telephony.steps import ACCEPT_KEY, ACCEPT_SECONDS

LONGEST_JOINED_SECONDS = 4 * 3600  # two legs on hold, with their BYEs lost, would otherwise never end
_MOST_DELAY_SECONDS = 0.3  # audio that comes in a burst is dropped rather than left to delay all that follows
# Any other failure is taken for a refusal of REFER itself: the stack reports both alike.
_RANG_IN_VAIN = {408, 480, 486, 487, 600}


class Referral(Enum):
    TAKEN = auto()
    UNANSWERED = auto()
    REFUSED = auto()


async def refer(caller: Leg, address: str, seconds: float) -> Referral:
    try:
        await caller.call.transfer(address, timeout=seconds)
    except TransferFailed as failure:
        return Referral.UNANSWERED if failure.status in (None, *_RANG_IN_VAIN) else Referral.REFUSED
    except BaresipError:
        return Referral.REFUSED
    return Referral.TAKEN


async def accepts(staff: Leg, offer: bytes) -> bool:
    """With no `offer`, since it could not be spoken, joining the two is the best that is left to do."""
    if not offer:
        return True
    staff.listen()
    await staff.play(offer)
    with suppress(TimeoutError):
        async with asyncio.timeout(len(offer) / SAMPLE_RATE + ACCEPT_SECONDS):
            while (received := await staff.receive()) != Closed(hung_up=True):
                if isinstance(received, Key):
                    return received.digit == ACCEPT_KEY
    return False


async def join(caller: Leg, staff: Leg) -> None:
    """Until either hangs up."""
    caller.listen()
    staff.listen()
    await first_of(_relay(caller, staff), _relay(staff, caller), asyncio.sleep(LONGEST_JOINED_SECONDS))


async def _relay(source: Leg, target: Leg) -> None:
    while (received := await source.receive()) != Closed(hung_up=True):
        if isinstance(received, Audio) and target.queued_seconds < _MOST_DELAY_SECONDS:
            await target.play(received.mulaw)
        elif isinstance(received, Key):  # for a voicemail's menu
            with suppress(BaresipError):
                await target.call.send_dtmf(received.digit)


@asynccontextmanager
async def ringing_tone(caller: Leg, country: str) -> AsyncIterator[None]:
    """A caller who has been picked up hears none from the network."""

    async def ring() -> None:
        tone = _ring(country)
        while await caller.wait_until_audible(LONGEST_JOINED_SECONDS):
            await play_out(caller, tone)

    ringing = asyncio.create_task(ring())
    try:
        yield
    finally:
        ringing.cancel()
        caller.stop_listening()


def _ring(country: str) -> bytes:
    pitches, seconds = ((440, 480), 2) if country in ("US", "CA") else ((425,), 1)
    phase = 2 * np.pi * np.arange(seconds * SAMPLE_RATE) / SAMPLE_RATE
    tone = np.sum([0.07 * np.sin(phase * pitch) for pitch in pitches], axis=0)
    return encode_mulaw(tone.astype(np.float32)) + silence(4)


async def play_out(leg: Leg, mulaw: bytes) -> None:
    """Until all of it has left, or the far end has stopped listening."""
    leg.listen()
    await leg.play(mulaw)
    await leg.mark("end")
    while not isinstance(await leg.receive(), Played | Closed):
        pass
    leg.stop_listening()


async def first_of(*work: Coroutine[Any, Any, Any]) -> None:
    tasks = [asyncio.create_task(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
