"""What the reader is given, and the typed acts that it makes of a turn. The agent sees nothing else of the words."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from enum import StrEnum, auto
from typing import Any, Literal, Self, TypeVar

from dateutil.relativedelta import relativedelta

from calendar_core.constraints import DayRange, Days, Times


class Asked(StrEnum):
    """The question that is open. The values are part of the API, and are stored."""

    OPEN = auto()
    ANYTHING_ELSE = auto()
    SERVICE = auto()
    STAFF = auto()
    DATE = auto()
    TIME = auto()
    DATE_TIME = auto()
    OFFER_ALTERNATIVE = auto()
    WAY_OUT = auto()
    REPEAT_UNTIL = auto()
    RETURNING = auto()
    INTAKE = auto()
    VARIANT = auto()
    ADDRESS = auto()
    POSTCODE = auto()
    NAME = auto()
    SPELL_NAME = auto()
    PHONE = auto()
    CONFIRM_PHONE = auto()
    EMAIL = auto()
    WHICH_BOOKING = auto()
    REFERENCE = auto()
    SCOPE = auto()
    CONFIRM = auto()
    WHAT_TO_CHANGE = auto()
    WAITLIST = auto()
    CONFIRM_WAITLIST = auto()
    MESSAGE = auto()
    DANGER = auto()
    TRANSFER = auto()
    WHICH_TEXT = "which"
    STOP_TEXTS = auto()
    OPTED_OUT = auto()
    YES_NO = auto()


NOTHING_IN_HAND = frozenset({Asked.OPEN, Asked.ANYTHING_ELSE, Asked.TRANSFER})
ASKING_A_NAME = frozenset({Asked.NAME, Asked.SPELL_NAME})
# A yes to one of these can change the calendar, so it is read strictly.
ASKING_CONSENT = frozenset(
    {
        Asked.CONFIRM,
        Asked.OFFER_ALTERNATIVE,
        Asked.CONFIRM_PHONE,
        Asked.WAITLIST,
        Asked.CONFIRM_WAITLIST,
        Asked.WAY_OUT,
        Asked.YES_NO,
    }
)

Task = Literal["book", "reschedule", "cancel", "lookup", "late", "message"]
Move = Literal[
    "human",
    "repeat",
    "slower",
    "faster",
    "hold_on",
    "presence",  # "hello?", "are you there?"
    "backchannel",  # only "mm-hm" or the like
    "start_over",
    "abandon",
    "keep",  # "don't cancel it", "leave it as it is"
    "retraction",  # "no, wait": takes back what came before it
    "are_you_a_bot",
    "booking_link",  # "text me the link"
    "greeting",
    "thank_you",
    "goodbye",
]
YesOrNo = Literal["yes", "no", "maybe"]
Level = Literal["possible", "urgent", "life"]
# "deadline" and "after" mark an event that the appointment must come before, or after.
Role = Literal["wanted", "refused", "existing", "deadline", "after", "background"]
Topic = Literal["hours", "address", "phone", "price", "duration", "services", "staff", "abilities", "other"]
Unclear = Literal[
    "impossible_date", "past_date", "weekday_mismatch", "impossible_time", "ambiguous_date", "other_time_zone"
]
Field = Literal["service", "staff", "date", "time", "name", "phone", "variant", "address"]
Audience = Literal["child", "man", "woman"]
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
    "likewise",  # "and one for me too": a further booking of the same service
    "just_once",  # "just the one", "no repeat"
    "also",  # "add a trim too": beside what was asked for, not in its place
    "only",  # "just the nails": in place of what an add-on would have gone with
    "together",  # "how much altogether?", "and with the nails?"
    "instead",  # "make it Friday", "actually"
    "agrees_in_part",  # "yes, but only mornings"
    "that_one",  # points at the last thing heard
    "new_customer",  # "I have never been"
    "returning_customer",
    "timetable",  # "what's on Thursday?", "is there room tonight?"
    "any_class",  # "a class", without saying which
    "more_seats",  # `seats` counts beside those already meant: "my sister is coming too"
    "amends",  # "add it to my appointment", "he's actually large": may be about a booking that exists
    "recalls",  # "text me when I'm due again"
    "no_recalls",
    "not_me",  # "this isn't Jane"
]
# Said by the way. Unlike a cue, a remark changes no detail, and so has no bearing on a yes.
Remark = Literal[
    "bereaved",
    "not_now",  # "I'll think about it", "I'll try elsewhere"
    "asks",  # in the form of a question, whatever the model made of it
    "only_asks",  # "I just want to know"
    "call_me",  # "so somebody will ring me?"
    "for_staff",  # "use the side door"
    "checks",  # "that's with Jade, right?"
    "assents",  # "okay, great"
    "goes_ahead",  # "let's do both", after a price
    "my_number",  # "do you have my number?"
    "announces",  # a message, without yet saying it
    "cannot_come",
    "returns_a_call",
    "asks_for_work",  # "and can you check the brakes?"
    "declines",  # with a word of refusal, where the model may hear one in any grumble
    "whose_name",  # "my name or the dog's?"
    "for_me",
    "own_name",  # "my name is"
    "asks_for_times",  # "what times are open?", which sounds like a question about our hours
    "further_off",  # "that's too soon"
    "sooner",  # on an earlier day, rather than earlier in the day
]


@dataclass(frozen=True)
class Term:
    """A service or staff member, and what callers call it."""

    id: str
    names: tuple[str, ...]
    description: str = ""
    meets_needs: bool = True  # False for a service that nobody should be steered to
    is_a_class: bool = field(default=False, kw_only=True)
    add_ons: tuple[str, ...] = ()  # ids
    by_last_word: bool = False  # "bathroom" alone does not name a bathroom remodel


@dataclass(frozen=True)
class OwnerAnswer:
    wordings: tuple[str, ...]  # of its question
    answer: str


@dataclass(frozen=True)
class OwnerQuestion:
    label: str
    ask: str
    yes_no: bool = False


@dataclass(frozen=True)
class Context:
    now: datetime  # the wall clock in the business's zone
    asked: Asked = Asked.OPEN
    pending_date: date | None = None
    pending_time: time | None = None
    pending_days: Days | None = None  # the stretch under discussion, when it is more than a day
    event: date | None = None  # as in `When`, from an earlier turn
    last_topic: Topic | None = None  # which "and on Saturday?" goes on with
    # What the open question put forward, so that a yes may repeat it. Left empty, any mention is a correction.
    pending_services: tuple[str, ...] = ()  # ids
    pending_staff: str | None = None  # an id
    pending_name: str | None = None
    services_in_hand: tuple[str, ...] = ()  # of the booking under way, or those between which they were asked to choose
    is_for_a_child: bool = False  # they said so earlier
    pending_change: str | None = None  # what was read back: "book", "move" or "cancel"
    checks_a_yes: bool = False  # the question was "Was that a yes?"
    offered: tuple[datetime, ...] = ()  # wall-clock starts of the times or bookings just listed, in order
    hours: Mapping[int, tuple[tuple[time, time], ...]] = field(default_factory=dict)  # by weekday; empty if unknown
    country: str = "US"
    language: str = "en"
    services: tuple[Term, ...] = ()
    staff: tuple[Term, ...] = ()
    variants: tuple[Term, ...] = ()  # each id is a key such as "full_groom:large"
    takes_addresses: bool = False
    texts_recalls: bool = False
    business_name: str = ""
    faq: tuple[OwnerAnswer, ...] = ()
    urgent: tuple[tuple[str, ...], ...] = ()  # the phrases of each of the owner's entries
    advice: tuple[str, ...] = ()  # and what each of them tells the caller
    intake: tuple[OwnerQuestion, ...] = ()
    open_intake: OwnerQuestion | None = None


@dataclass(frozen=True)
class Step:
    """Days that count from another day, such as "the week after". Each end is so many days from it, or open."""

    first: int | None
    last: int | None
    from_monday: bool = False  # they count from the Monday of its week instead
    weekday: int | None = None  # both ends move on until the first falls on this, and after today
    months: int = 0

    def counted_from(self, day: date, today: date) -> DayRange:
        day += relativedelta(months=self.months, days=-day.weekday() * self.from_monday)
        if self.weekday is not None:
            first = day + timedelta(self.first or 0)
            day += max(first, today + timedelta(1)) + relativedelta(weekday=self.weekday) - first
        return DayRange(*(None if end is None else day + timedelta(end) for end in (self.first, self.last)))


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
    steps: tuple[Step, ...] = ()  # in place of `days`, if a booking is being moved: they count from its day
    event: date | None = None  # a day that was spoken of but not asked for, which "the week before" may count from
    other_days: tuple[date, ...] = field(default=(), compare=False)  # every such day, those that they refuse too

    @property
    def is_named(self) -> bool:
        return bool(self.days or self.times or self.unclear)

    @property
    def names_a_target(self) -> bool:
        """False when `days` and `times` only repeat what points to the existing booking."""
        day = self.days.single if self.days else None
        same_day = self.days in (None, self.from_days) or bool(day and self.from_days and day in self.from_days)
        return bool(self.steps) or not (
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
    variants: tuple[str, ...] = ()  # as in `Context`. Several pets are each the caller, with a size of their own
    wants: tuple[str, ...] = ()  # of a pet that is not to have what the others have
    is_young: bool = field(default=False, compare=False)  # a son, a daughter or "the kids"


@dataclass(frozen=True)
class Details:
    """The act of giving or correcting values. It holds only what the turn itself gives."""

    when: When = When()
    shift: timedelta | None = None  # "an hour later"
    cues: frozenset[Cue] = frozenset()
    services: tuple[str, ...] = ()  # ids in the order said, without those refused ("not a color, a cut")
    variants: tuple[str, ...] = ()  # as in `Context`
    dropped: tuple[str, ...] = ()  # add-ons that they no longer want
    address: str | None = None  # without its postcode
    postcode: str | None = None
    not_services: tuple[str, ...] = ()
    staff: str | None = None
    not_staff: tuple[str, ...] = ()
    unknown_staff: str | None = None  # "with Roberto", when nobody here has that name
    name: str | None = None  # the caller's own, or the one that was asked for
    name_spelled: bool = False
    name_unsure: bool = False
    for_name: str | None = None  # "for my son Leo", "Leo's appointment"
    for_relation: str | None = None  # "son"
    party: tuple[Guest, ...] = ()  # two or more, in the order said; `for_name` and `for_relation` are then unset
    seats: int | None = None  # in a class; below zero when somebody drops out
    repeat: Repeat | None = None
    scope: Scope | None = None  # which dates of a series to move or cancel
    phone: str | None = None  # E.164
    email: str | None = None
    digits: str | None = None  # all the digits said, when a number or a reference was asked for
    reference: str | None = None
    choice: int | None = None  # index into Context.offered, from "the second", "the later one"
    change: Field | None = None  # "the name is wrong": a field to ask for again
    intake: tuple[tuple[str, str], ...] = ()  # the labels of the owner's questions, and the answers to them
    disputed: tuple[str, ...] = ()  # the labels of those whose answer is said to be wrong


@dataclass(frozen=True)
class ClassTalk:
    """What a language's grammar finds about classes, before the model reads the rest."""

    rest: str  # the words, as if for one person
    seats: int | None
    is_more: bool
    asks_timetable: bool
    names_a_class: bool  # any class, by a word such as "class"


@dataclass(frozen=True)
class Request:
    task: Task
    then: Details | None = None  # a second booking, asked for in the same breath
    about_theirs: bool = False  # "my appointment", where "it" would be the one under discussion
    wants_reference: bool = False


@dataclass(frozen=True)
class Need:
    """What they want done, in words that name no service."""

    services: tuple[str, ...] = ()  # the one that fits, or several that fit as well as each other
    is_a_guess: bool = False  # good enough to put to the caller, but not to act on


@dataclass(frozen=True)
class Answer:
    """A yes is plain consent: it never stands beside a correction, a condition or a retraction."""

    value: YesOrNo
    leans_to_yes: bool = False  # words of agreement that fall short of consent


@dataclass(frozen=True)
class Question:
    topic: Topic
    words: str
    about: Details = Details()
    faq: int | None = None  # the owner's answer to it
    unlisted: bool = False  # about something that is not among the services, however like one it sounds
    right_now: bool = False  # "are you still open?"
    related: int | None = None  # an entry that may help, but is only ever given beside its own question
    is_about_the_area: bool = False  # "where do you go?"
    is_reworded: bool = False  # the owner's answer needs their own question before it
    compares: bool = False  # "which is cheaper?" wants no total


@dataclass(frozen=True)
class Steer:
    """Words about the call itself."""

    move: Move


@dataclass(frozen=True)
class Waitlist:
    wish: Literal["join", "leave", "check", "refuse"]


@dataclass(frozen=True)
class Message:
    """Words that are meant for staff."""

    is_complaint: bool = False


@dataclass(frozen=True)
class Danger:
    level: Level
    advice: int | None = None  # the owner's entry that applies
    on_the_road: bool = False  # a vehicle that may be unsafe to drive


@dataclass(frozen=True)
class NotForUs:
    why: Literal["sales", "wrong_number", "other_language", "off_topic"]


@dataclass(frozen=True)
class Chat:
    """A story or small talk, which asks for nothing."""

    when: When = When()  # what it mentions, when it is all that was said
    may_be_business: bool = False  # a story of some length: there is probably a reason for telling it


Act = Request | Need | Details | Answer | Question | Steer | Waitlist | Message | Danger | NotForUs | Chat
A = TypeVar("A", bound=Act)


@dataclass(frozen=True)
class Meaning:
    acts: tuple[Act, ...] = ()
    words: str = ""  # only ever passed on whole, to staff
    unfinished: bool = False  # stops on "um", "and", "at", half a phone number or half a spelling
    may_be_misheard: bool = False  # a lone word, which a recogniser often gets wrong
    doubtful: bool = False  # the model hesitated
    remarks: frozenset[Remark] = frozenset()
    for_whom: tuple[Audience, ...] = ()  # all that the words leave open

    def all(self, kind: type[A]) -> list[A]:
        return [act for act in self.acts if isinstance(act, kind)]

    def one(self, kind: type[A]) -> A | None:
        return next(iter(self.all(kind)), None)

    @property
    def task(self) -> Task | None:
        return request.task if (request := self.one(Request)) else None

    @property
    def details(self) -> Details:
        return self.one(Details) or Details()

    @property
    def answer(self) -> YesOrNo | None:
        return answer.value if (answer := self.one(Answer)) else None

    @property
    def moves(self) -> frozenset[Move]:
        return frozenset(steer.move for steer in self.all(Steer))

    @property
    def says_nothing(self) -> bool:
        idle = (NotForUs("off_topic"), Details(when=When(event=self.details.when.event)))
        return all(act in idle or isinstance(act, Chat) for act in self.acts)

    def without(self, *kinds: type[Act]) -> Self:
        return replace(self, acts=tuple(act for act in self.acts if not isinstance(act, kinds)))

    def plus(self, *acts: Act) -> Self:
        return replace(self, acts=(*self.acts, *acts))

    def giving(self, **changes: Any) -> Self:
        """The same turn with some of its details replaced."""
        details = replace(self.details, **changes)
        return self.without(Details).plus(details) if details != Details() else self.without(Details)
