"""Which calls have a stream open, in this process or another."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from receptionist.call.patience import Patience
from receptionist.store.presence import Presence

_POLL_SECONDS = 0.05
_REMEMBERED_FAILURES = 1000


class OpenStreams:
    def __init__(self, presence: Presence | None, patience: Patience) -> None:
        self._presence = presence
        self._patience = patience
        self._finished: dict[str, asyncio.Event] = {}  # by CallSid
        self._apologised: dict[str, None] = {}

    def __contains__(self, call_sid: str) -> bool:
        return call_sid in self._finished

    @asynccontextmanager
    async def running(self, call_sid: str) -> AsyncIterator[None]:
        self._finished[call_sid] = asyncio.Event()
        presence, name = self._presence, f"stream:{call_sid}"
        try:
            if presence:
                await self._patience.run(lambda: presence.enter(name))
            yield
        finally:
            self._finished.pop(call_sid).set()
            if presence:
                await asyncio.to_thread(presence.leave, name)

    async def wait_for_end(self, call_sid: str, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                if finished := self._finished.get(call_sid):
                    await finished.wait()
                elif presence := self._presence:
                    while await self._patience.run(lambda: presence.is_anywhere(f"stream:{call_sid}")):  # noqa: ASYNC110
                        await asyncio.sleep(_POLL_SECONDS)

    def note_apology(self, call_sid: str) -> None:
        """The database failed, and the caller has been told. So it cannot be noted there."""
        self._apologised[call_sid] = None
        if len(self._apologised) > _REMEMBERED_FAILURES:
            del self._apologised[next(iter(self._apologised))]

    def ended_in_apology(self, call_sid: str) -> bool:
        return call_sid in self._apologised
