"""A wired receptionist on a throwaway database and a manual clock, whose texts are kept and not sent."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from sqlmodel import SQLModel, select

from receptionist.app import Core, build_core
from receptionist.business import Business
from receptionist.clock import ManualClock, system_clock
from receptionist.conversations.turns import Turn
from receptionist.settings import Settings
from receptionist.store.database import Database
from receptionist.store.schema import migrate
from receptionist.store.tables import TurnRecord
from receptionist.tools.context import Actor, ToolContext

A = TypeVar("A")
R = TypeVar("R")
T = TypeVar("T", bound=SQLModel)


class RecordingSms:
    def __init__(self) -> None:
        self.sent: list[tuple[str, str]] = []

    def send(self, to: str, body: str, callback: str | None = None) -> str:
        self.sent.append((to, body))
        return f"SM{len(self.sent):032x}"

    def find(self, to: str, body: str) -> list[str]:
        return [f"SM{number:032x}" for number, text in enumerate(self.sent, 1) if text == (to, body)]


class Stage:
    def __init__(self, core: Core, clock: ManualClock, sms: RecordingSms) -> None:
        self.core = core
        self.clock = clock
        self.business = core.business()
        self.conversations = core.conversations
        self._sms = sms

    def as_staff(self, tool: Callable[[ToolContext, A], R], arguments: A) -> R:
        with self.core.database.write() as work:
            result = tool(ToolContext(work, self.business, Actor("staff", "api")), arguments)
            work.commit()
            return result

    def rows(self, table: type[T]) -> list[T]:
        with self.core.database.read() as work:
            return list(work.session.exec(select(table)))

    def written(self, turn: Turn) -> str:
        """The reply with its numbers in digits, as staff see it."""
        with self.core.database.read() as work:
            record = work.session.get(TurnRecord, (turn.conversation_id, turn.number))
            return record.reply_text if record else turn.text

    def texts(self) -> list[tuple[str, str]]:
        """The number and words of each text so far, once all that are due have left."""
        self.core.worker.drain()
        return list(self._sms.sent)


@contextmanager
def open_stage(business: Business, now: datetime) -> Iterator[Stage]:
    with TemporaryDirectory(prefix="receptionist-") as folder:
        path = Path(folder, "stage.db")
        path.write_bytes(_migrated_database())
        # Defaults only: the owner's environment names their real database, carrier and webhook.
        settings = Settings.model_construct(database_url=f"sqlite:///{path}", voice_mode="gather")
        clock, sms = ManualClock(now), RecordingSms()
        core = build_core(settings, clock, business, sms)
        try:
            yield Stage(core, clock, sms)
        finally:
            core.database.close()


@cache
def _migrated_database() -> bytes:
    with TemporaryDirectory(prefix="receptionist-") as folder:
        path = Path(folder, "empty.db")
        database = Database(f"sqlite:///{path}", system_clock)
        migrate(database)
        database.close()
        return path.read_bytes()
