"""What routes are given to work with."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from receptionist.business import Business
from receptionist.conversations import Conversations
from receptionist.llm.interface import Client
from receptionist.settings import Settings
from receptionist.staff_assistant.service import StaffAssistant
from receptionist.store.database import Database
from receptionist.tools.context import Actor, ToolContext
from receptionist.web.forms import revisions


@dataclass(frozen=True)
class Backend:
    settings: Settings
    database: Database
    business: Callable[[], Business]
    conversations: Conversations
    open_access: bool = False  # the demo: no login on loopback
    llm: Client | None = None
    texts_are_sent: bool = False  # there is a carrier

    @property
    def assistant(self) -> StaffAssistant:
        return StaffAssistant(self.database, self.business, self.llm)

    @contextmanager
    def reading(self, actor: Actor) -> Iterator[ToolContext]:
        business = self.business()
        with self.database.read() as work:
            yield ToolContext(work, business, actor)

    @contextmanager
    def writing(self, actor: Actor) -> Iterator[ToolContext]:
        """Commits unless the block raises. It raises `Stale` if what the posted form showed has changed."""
        business, shown = self.business(), revisions.unchecked.get([])
        with self.database.write() as work:
            context = ToolContext(work, business, actor)
            revisions.check_shown(context, shown)
            yield context
            work.commit()
        shown.clear()  # any further change to them is the form's own


async def _backend(connection: HTTPConnection) -> Backend:
    backend: Backend = connection.app.state.backend
    return backend


BackendDep = Annotated[Backend, Depends(_backend)]
