"""Which staff phones are ringing. It is in the database, since a call that comes back may reach any process."""

from datetime import datetime, timedelta

from sqlalchemy import bindparam, delete
from sqlmodel import Field, SQLModel, col, select

from receptionist.store.database import Database


class Dial(SQLModel, table=True):
    """A call's latest attempt to reach staff."""

    call_sid: str = Field(primary_key=True)
    number: str
    shown_caller_id: str | None  # forgotten when the ringing stops
    rings_until: datetime = Field(index=True)
    accepted: bool = False


# Words may be spoken before the dial, and Twilio rings about five seconds longer than it is asked to.
_SLACK = timedelta(seconds=30)
# Whether staff accepted is asked only when they hang up, and Twilio ends a call within a day.
_KEPT_FOR = timedelta(days=1)
_RINGING_FOR_OTHERS = select(Dial).where(
    Dial.rings_until > bindparam("now"), Dial.call_sid != bindparam("call"), col(Dial.shown_caller_id).is_not(None)
)


class Dialling:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.now = database.clock

    def begin(self, call_sid: str, number: str, shown_caller_id: str | None, ring_seconds: int) -> None:
        with self._database.write() as work:
            work.lock("dialling")
            work.session.exec(delete(Dial).where(col(Dial.rings_until) < work.now - _KEPT_FOR))
            until = work.now + timedelta(seconds=ring_seconds) + _SLACK
            work.session.merge(
                Dial(call_sid=call_sid, number=number, shown_caller_id=shown_caller_id, rings_until=until)
            )
            work.commit()

    def stop(self, call_sid: str, accepted: bool = False) -> bool:
        """The ringing is over. Tells whether staff have accepted the call, now or before."""
        with self._database.read() as work:  # most calls rang nobody, and need not queue for the lock
            if work.session.get(Dial, call_sid) is None:
                return False
        with self._database.write() as work:
            work.lock("dialling")
            if (dial := work.session.get(Dial, call_sid)) is None:
                return False
            dial.shown_caller_id, dial.rings_until = None, min(dial.rings_until, work.now)
            dial.accepted |= accepted
            work.commit()
            return dial.accepted

    def rang_for(self, call_sid: str) -> bool:
        with self._database.read() as work:
            return work.session.get(Dial, call_sid) is not None

    def ringing_for_others(self, call_sid: str) -> list[Dial]:
        with self._database.read() as work:
            return list(work.session.exec(_RINGING_FOR_OTHERS, params={"now": work.now, "call": call_sid}))
