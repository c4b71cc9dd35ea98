"""Which calls this process must see to their end before it stops."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection

from sqlalchemy.exc import SQLAlchemyError

from receptionist.call.capacity import StreamPlaces

# A reply, a patient wait and Twilio's minute of speech. A call that is silent for longer has gone without a word.
QUIET_SECONDS = 120.0
# A stream's goodbye is still followed by a webhook.
LAST_WEBHOOK_SECONDS = 2.0
_LOOK_SECONDS = 1.0


class LiveCalls:
    """Use it from the event loop only."""

    def __init__(self, places: StreamPlaces, ended_among: Callable[[Collection[str]], Collection[str]]) -> None:
        self.draining = False
        self.before_draining: list[Callable[[], Awaitable[None]]] = []
        self._carried: set[asyncio.Task[None]] = set()
        self._places = places
        self._ended_among = ended_among
        self._heard_at: dict[str, float] = {}  # by CallSid, the longest ago first

    def goes_on(self, call_sid: str) -> None:
        """While draining, the calls of other processes are answered but not adopted, or there would be no end."""
        if self._heard_at.pop(call_sid, None) is not None or not self.draining:
            self._heard_at[call_sid] = time.monotonic()
        self._forget_the_quiet()

    def is_over(self, call_sid: str) -> None:
        self._heard_at.pop(call_sid, None)

    def stream_closed(self, call_sid: str) -> None:
        self._heard_at.pop(call_sid, None)
        self._heard_at[call_sid] = time.monotonic()

    def wait_for(self, call: asyncio.Task[None]) -> None:
        """A call that this process carries from its first ring to its end, even while staff have it."""
        self._carried.add(call)
        call.add_done_callback(self._carried.discard)

    async def finish(self) -> None:
        """Take no new calls, and return when the live ones are over."""
        self.draining = True
        for prepare in self.before_draining:
            await prepare()
        while self._heard_at or self._carried or self._places.has_streams():
            await asyncio.sleep(0.1)
            self._forget_the_quiet()
            await self._forget_those_that_ended_elsewhere()

    def _forget_the_quiet(self) -> None:
        oldest = time.monotonic() - QUIET_SECONDS
        while self._heard_at and self._heard_at[call_sid := next(iter(self._heard_at))] < oldest:
            del self._heard_at[call_sid]

    async def _forget_those_that_ended_elsewhere(self) -> None:
        settled = time.monotonic() - LAST_WEBHOOK_SECONDS
        if not (asked := [call_sid for call_sid, at in self._heard_at.items() if at <= settled]):
            return
        try:
            ended = await asyncio.wait_for(asyncio.to_thread(self._ended_among, asked), _LOOK_SECONDS)
        except (SQLAlchemyError, TimeoutError):
            await asyncio.sleep(_LOOK_SECONDS)
            return
        for call_sid in ended:
            if self._heard_at.get(call_sid, 0) <= settled:
                self.is_over(call_sid)
