"""What understanding is given, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Literal

from calendar_core.constraints import Days, Times

Intent = Literal[
    "book",
    "reschedule",
    "cancel",
    "lookup",
    "question",
    "human",
    "message",
    "repeat",
    "change_speed",
    "abandon",
    "greeting",
    "thank_you",
    "goodbye",
    "are_you_a_bot",
    "emergency",
]
Answer = Literal["yes", "no", "maybe"]
Topic = Literal["hours", "address", "phone", "price", "duration", "services", "staff", "abilities", "other"]
Unclear = Literal["impossible_date", "past_date", "weekday_mismatch", "impossible_time", "ambiguous_date"]
Field = Literal["service", "staff", "date", "time", "name", "phone"]
Scope = Literal["one", "following", "all"]
Cue = Literal[
    "availability",  # "what do you have on Friday?": asks for times rather than for one booking
    "earliest",  # "as soon as possible", "the first you have"
    "latest",  # "the last appointment of the day"
    "earlier",  # "anything earlier?"
    "later",
    "other_options",  # "none of those", "what else is there?"
    "other_day",  # "a different day"
    "any_staff",  # "anyone is fine"
    "any_day",
    "any_time",
    "same_day",  # "the same day", when moving
    "same_time",
    "right_after",  # "straight after mine", "back to back"
    "every_one",  # "both", "all of them"
    "usual",  # "my usual", "same as last time"
    "another",  # "and another one", "a second appointment"
    "just_once",  # "just the one", "no repeat"
    "running_late",
    "hold_on",
    "start_over",
    "slower",
    "faster",
    "keep",  # "don't cancel it", "leave it as it is"
    "not_me",  # "this isn't Jane"
    "retraction",  # "no, wait", "actually, hang on": takes back what came before it
    "presence",  # "hello?", "are you there?"
    "backchannel",  # only "mm-hm", "uh-huh" or the like
]


@dataclass(frozen=True)
class Term:
    """A service or staff member, and what callers call it."""

    id: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Context:
    now: datetime  # the wall clock in the business's zone; its tzinfo, if any, is ignored
    asked: str = "open"
    pending_date: date | None = None
    pending_time: time | None = None
    # What the open question put forward, so that a yes may repeat it. Left empty, any mention is a correction.
    pending_services: tuple[str, ...] = ()  # ids
    pending_staff: str | None = None  # an id
    pending_name: str | None = None
    offered: tuple[datetime, ...] = ()  # wall-clock starts of the times or bookings just listed, in order
    hours: Mapping[int, tuple[tuple[time, time], ...]] = field(default_factory=dict)  # by weekday; empty if unknown
    country: str = "US"
    services: tuple[Term, ...] = ()
    staff: tuple[Term, ...] = ()
    business_name: str = ""


@dataclass(frozen=True)
class When:
    """The days and times that an utterance names. None means that it says nothing of them."""

    days: Days | None = None
    times: Times | None = None
    unclear: Unclear | None = None
    near: date | None = None  # a real date close to an impossible one, so that its month is not lost
    # In "move my Tuesday at two to Friday", the part that points to the existing booking.
    from_days: Days | None = None
    from_times: Times | None = None

    @property
    def names_a_target(self) -> bool:
        """False when `days` and `times` only repeat what points to the existing booking."""
        day = self.days.single if self.days else None
        same_day = self.days in (None, self.from_days) or bool(day and self.from_days and day in self.from_days)
        return not (
            same_day and (self.times in (None, self.from_times) or (self.from_times is None and self.days is not None))
        )


@dataclass(frozen=True)
class Repeat:
    rule: str  # an RRULE with no COUNT or UNTIL; empty when only the end was said
    count: int | None = None  # visits in all
    until: date | None = None  # the last day on which one may fall


@dataclass(frozen=True)
class Guest:
    """One of several people to be booked together."""

    name: str | None = None
    is_caller: bool = False
    services: tuple[str, ...] = ()  # ids


@dataclass(frozen=True)
class Understanding:
    """Only what the utterance itself gives."""

    intent: Intent | None = None
    # "yes" is plain consent: never set beside a correction, a condition or a retraction.
    answer: Answer | None = None
    when: When = When()
    cues: frozenset[Cue] = frozenset()
    services: tuple[str, ...] = ()  # ids in the order said, without those refused ("not a color, a cut")
    staff: str | None = None
    not_staff: tuple[str, ...] = ()
    unknown_staff: str | None = None  # "with Roberto", when nobody here has that name
    name: str | None = None  # the caller's own, or the one that was asked for
    name_spelled: bool = False
    name_unsure: bool = False
    for_name: str | None = None  # "for my son Leo", "Leo's appointment"
    for_relation: str | None = None  # "son"
    party: tuple[Guest, ...] = ()  # two or more, in the order said; `for_name` and `for_relation` are then unset
    repeat: Repeat | None = None
    scope: Scope | None = None  # which dates of a series to move or cancel
    phone: str | None = None  # E.164
    email: str | None = None
    digits: str | None = None  # all the digits said, when a number or a reference was asked for
    reference: str | None = None
    choice: int | None = None  # index into Context.offered, from "the second", "the later one"
    change: Field | None = None  # "the name is wrong": a field to ask for again
    topic: Topic | None = None  # of a question, also one asked beside an answer ("Yes. Where are you?")
    question: str | None = None  # the words of that question
    minutes_late: int | None = None
    unfinished: bool = False  # stops on "um", "and", "at", half a phone number or half a spelling
    unsure: bool = False  # the rules made little of it
