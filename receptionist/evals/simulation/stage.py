"""The real product, wired once for each business and wound back for each world."""

import sqlite3
import tomllib
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import Any, Protocol
from unittest.mock import patch

from sqlmodel import Session

from calendar_core import diary, tables
from receptionist.app import build_core
from receptionist.business import validate_business
from receptionist.call.capacity import StreamPlaces
from receptionist.clock import ManualClock
from receptionist.conversations import Conversations, hosted_reader
from receptionist.evals.simulation.trade_oracles import SERVICE_AREA, crowd_the_classes
from receptionist.jobs.calendars import refreshing
from receptionist.llm.interface import Client
from receptionist.notifications.sms import SmsSender
from receptionist.settings import Settings
from receptionist.store import booking_links, tokens
from receptionist.store.dialling import Dialling
from receptionist.telephony import policy
from receptionist.telephony.twilio.webhooks import Webhooks

# By seed.
TEMPLATES = (
    *("sample", "salon", "clinic", "repair", "sample", "salon", "clinic", "studio"),
    *("sample", "salon", "groomer", "plumber", "sample", "salon", "clinic", "studio"),
)
FRONT_DESK = "+12025550100"


class Director(Protocol):
    """What decides the faults."""

    @property
    def carrier(self) -> SmsSender: ...

    def before_write(self) -> None: ...

    def around_commit(self, commit: Callable[[], None]) -> None: ...


@dataclass(frozen=True)
class Process:
    """All that a server keeps in memory about its callers, and so all that a crash loses."""

    conversations: Conversations
    gather: Webhooks
    stream: Webhooks


class Stage:
    def __init__(self, template: str, folder: Path) -> None:
        document = tomllib.loads(files("receptionist").joinpath(f"templates/{template}.toml").read_text("utf-8"))
        document["staff"][0]["calendars"] = [{"kind": "ics", "url": "https://calendar.example/never-fetched.ics"}]
        crowd_the_classes(document)
        self.business = validate_business(document | {"transfer_to": FRONT_DESK, "service_area": SERVICE_AREA})
        self.clock = ManualClock(datetime(2027, 1, 1, tzinfo=UTC))
        path = folder / f"{template}.db"
        # Not from the environment: nothing here may reach the owner's mail server, webhook or model.
        self.settings = Settings.model_construct(
            database_url=f"sqlite:///{path}", public_url="https://desk.example", calendar_refresh_seconds=2 * 3600
        )
        self.core = build_core(self.settings, self.clock, self.business, self)
        self.connection = sqlite3.connect(path, isolation_level=None)
        self._pristine = sqlite3.connect(":memory:")
        self.connection.backup(self._pristine)
        self._director: Director
        self.core.conversations.warm()

    def send(self, to: str, body: str, callback: str | None = None) -> str:
        return self._director.carrier.send(to, body, callback)

    def find(self, to: str, body: str) -> list[str]:
        return self._director.carrier.find(to, body)

    def start_process(self, model: Client | None) -> Process:
        database = self.core.database
        conversations = Conversations(database, self.core.business, texts_are_sent=True, llm=model)
        hooks = (Webhooks(self.settings, conversations, Dialling(database), p) for p in (None, StreamPlaces(100)))
        return Process(conversations, *hooks)

    @contextmanager
    def directed_by(self, director: Director, seed: int) -> Iterator[None]:
        """An empty calendar, with chance and the time taken from the seed, and the director at every write."""
        self._director = director
        self._pristine.backup(self.connection)
        database, real_write = self.core.database, self.core.database.write

        @contextmanager
        def write() -> Iterator[Any]:
            director.before_write()
            with real_write() as work:
                work.session.commit = lambda: commit(work.session)  # type: ignore[method-assign]
                try:
                    yield work
                finally:
                    del work.session.commit

        def commit(session: Session) -> None:
            session.flush()
            director.around_commit(lambda: Session.commit(session))

        chance = Random(f"ids {seed}")
        ids = SimpleNamespace(uuid4=lambda: uuid.UUID(int=chance.getrandbits(128)))
        secrets = SimpleNamespace(
            randbelow=chance.randrange,
            token_hex=lambda size: chance.randbytes(size).hex(),
            token_urlsafe=lambda size: chance.randbytes(size).hex(),
        )
        time = SimpleNamespace(monotonic=lambda: self.clock.now.timestamp())
        with ExitStack() as patches:
            patches.enter_context(patch.object(database, "write", write))
            patches.enter_context(patch.object(tables, "uuid", ids))
            patches.enter_context(patch.object(refreshing, "_REST_SECONDS", 0))
            for module in (diary, booking_links, tokens):
                patches.enter_context(patch.object(module, "secrets", secrets))
            for module in (hosted_reader, policy):
                patches.enter_context(patch.object(module, "time", time))
            yield

    def close(self) -> None:
        with closing(self.connection), closing(self._pristine):
            self.core.database.close()
