"""The format of a scripted conversation."""

from datetime import date, datetime
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NaiveDatetime, model_validator

from receptionist.tools.context import E164, PersonName

USUAL_NUMBER = "+12025550134"
USUAL_NOW = datetime.fromisoformat("2027-01-13 10:00")  # a Wednesday
ANY = "*"

Words = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Row(Part):
    """A booking, written as a table or as one line of columns."""

    last_column: ClassVar[str]

    service: str
    staff: str
    start: NaiveDatetime
    name: str = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _from_columns(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        cells = [cell.strip() for cell in value.split("|")]
        if len(cells) not in (4, 5):
            raise ValueError(f'write "service | staff | 2027-01-19 15:00 | name", and perhaps "| {cls.last_column}"')
        return dict(zip(("service", "staff", "start", "name", cls.last_column), cells, strict=False))


class Existing(Row):
    last_column = "phone"
    phone: E164 = USUAL_NUMBER


class Expected(Row):
    last_column = "status"
    status: Literal["requested", "confirmed", "cancelled", "completed", "no_show"] | None = None

    def __str__(self) -> str:
        return f"{self.service} | {self.staff} | {self.start:%Y-%m-%d %H:%M} | {self.name} | {self.status}"


class Step(Part):
    """One thing that the caller does, and what must be true of the reply."""

    say: str | None = None
    press: Annotated[str, Field(pattern=r"^[\d*#]+$")] | None = None
    choose: str | None = None  # presses the key that the menu gave for these words
    hang_up: str | None = None  # with these last words
    event: Literal["greeting", "silence", "transfer_failed", "new_call"] | None = None

    if_asked: Words = ()
    heard: int | None = Field(None, ge=0)
    after_minutes: int = Field(0, ge=0)

    asked: Words = ()
    has: Words = ()
    lacks: Words = ()
    follow: Literal["listen", "transfer", "hang_up", "no_reply"] | None = None
    to: E164 | None = None  # where a transfer goes
    pace: Literal["normal", "slow"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, value: Any) -> Any:
        return {"say": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(act is not None for act in (self.say, self.press, self.choose, self.hang_up, self.event)) != 1:
            raise ValueError("a step needs exactly one of say, press, choose, hang_up and event")
        return self


class Script(Part):
    template: Annotated[str, Field(pattern=r"^[\w-]+$")] = "sample"
    business: dict[str, Any] = Field(default_factory=dict)
    now: NaiveDatetime = USUAL_NOW
    channel: Literal["voice", "chat", "sms"] = "voice"
    caller_id: E164 | Literal["none"] = USUAL_NUMBER
    known_as: PersonName | None = None
    existing: tuple[Existing, ...] = ()
    repeats: str | None = None  # a recurrence rule for the first of them
    full_days: tuple[date, ...] = ()

    steps: tuple[Step, ...] = Field(min_length=1, max_length=200)

    bookings: tuple[Expected, ...] | None = None  # None: the existing ones, untouched
    cancelled: tuple[Expected, ...] = ()
    answers: dict[str, str] = Field(default_factory=dict)  # intake labels, and words in what was stored
    inbox: Words = ()
    texts: Words = ()

    @property
    def phone(self) -> str | None:
        return None if self.caller_id == "none" else self.caller_id

    @model_validator(mode="after")
    def _suits_its_channel(self) -> Self:
        if self.channel == "sms" and self.phone is None:
            raise ValueError("a text needs a caller_id")
        if self.channel != "voice" and any(step.say is None for step in self.steps):
            raise ValueError(f'on the channel "{self.channel}", every step must be a say')
        return self
