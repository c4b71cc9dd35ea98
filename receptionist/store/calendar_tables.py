"""What is known of outside calendars. Their busy times are `Block` rows whose source is the calendar's id."""

from datetime import datetime

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

ABSENT = ""  # the fingerprint of a mirror that is not there


class CalendarSync(SQLModel, table=True):
    __tablename__ = "calendar_sync"

    id: str = Field(primary_key=True)
    staff: str
    business_version: str = ""  # under which it was last tried
    due_at: datetime | None = None  # None: at once
    reader: str | None = None  # who holds the lease
    lease_until: datetime | None = None
    tried_at: datetime | None = None
    read_at: datetime | None = None
    stale_at: datetime | None = None
    last_error: str | None = None
    paused_until: datetime | None = None  # the server is limiting us, so no mirror is written
    stale_item_id: str | None = None
    unwritten_item_id: str | None = None
    # What the last good read could not be sure of, in the words that staff see.
    doubts: list[str] = Field(default_factory=list, sa_type=JSON)
    guesses: list[str] = Field(default_factory=list, sa_type=JSON)
    wrong_guesses: list[str] = Field(default_factory=list, sa_type=JSON)  # as staff have said
    doubt_item_id: str | None = None
    google_grant: str | None = Field(default=None, repr=False)  # a refresh token; useless without the client's secret


class MirrorRecord(SQLModel, table=True):
    """A booking's or session's copy in one calendar. A title may hold a name, so versions are kept as fingerprints."""

    __tablename__ = "mirror"

    calendar_id: str = Field(primary_key=True)
    booking_id: str = Field(primary_key=True, index=True)  # or the session's, which alone has a "-" in it
    mirror_id: str = Field(index=True)
    settled: str = ABSENT  # our version when it was last verified or disputed
    # What we may replace: the version that we last read back, then those sent since, whose fate is unknown.
    ours: list[str] = Field(default_factory=lambda: [ABSENT], sa_type=JSON)
    # The latest times that we wrote. A feed of the same calendar may show them for hours afterwards.
    times: list[str] = Field(default_factory=list, sa_type=JSON)
    found_start: datetime | None = None
    found_end: datetime | None = None
    disputed: str | None = None  # somebody else's version
    item_id: str | None = None


class Collision(SQLModel, table=True):
    """An outside event on a booking, of which staff have been told."""

    __tablename__ = "calendar_collision"

    calendar_id: str = Field(primary_key=True)
    booking_id: str = Field(primary_key=True, index=True)
    times: str = Field(primary_key=True)  # the outside event's
    item_id: str
