"""Where a conversation stands. It is stored as JSON with every turn."""

from datetime import date, datetime, timedelta
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from calendar_core.constraints import Days, Times
from receptionist.agent.reply import Reply
from receptionist.business import Business
from receptionist.business.parts import Question
from receptionist.language import meaning
from receptionist.language.meaning import Asked, Step
from receptionist.tools.availability import MAX_VISIT_PARTS
from receptionist.tools.customers import CustomerDetails


class Offer(BaseModel):
    start: datetime
    staff: str | None = None  # set when it is with someone other than the person asked for
    service: str | None = None  # of a class


class Search(BaseModel):
    """The time that a caller is looking for, to book or to move to."""

    days: Days | None = None
    times: Times | None = None
    within: Times | None = None  # the hours that they can do, kept once they have picked a time in them
    staff: str | None = None
    any_staff: bool = False
    not_staff: list[str] = []
    browse: Literal["spread", "earliest", "latest"] | None = None  # offer times, rather than ask for one
    offered: list[Offer] = []
    declined: list[datetime] = []
    rounds: int = 0  # of alternatives that did not suit
    near: date | None = None  # close to a date that did not exist
    wants_other: bool = False
    held: datetime | None = None
    service: str | None = None  # the class of the offer that was just chosen
    missed: tuple[Days, Times] | None = None  # what they wanted but was taken, for the waitlist


class Finder(BaseModel):
    """Which existing booking a caller means."""

    booking_ids: list[str] = []  # one visit, once it is known
    days: Days | None = None
    times: Times | None = None
    services: list[str] = []
    staff: str | None = None
    for_name: str | None = None
    for_dependant: bool = False
    every_one: bool = False  # "cancel them all"
    listed: list[list[str]] = []
    listed_starts: list[datetime] = []
    scope: meaning.Scope | None = None
    page: int = 0
    reference: str | None = None
    name: str | None = None
    misses: int = 0


class BookTask(BaseModel):
    kind: Literal["book"] = "book"
    services: list[str] = []
    search: Search = Search()
    for_name: str | None = None
    for_other: bool = False
    for_a_child: bool = False
    may_be_a_child: bool = False  # a son or daughter whose age we do not know
    guests: list[meaning.Guest] = []  # when it is for several people
    seats: int | None = None  # in a class
    more_seats: int = 0  # beside those, or beside what they have booked already
    any_class: bool = False
    is_asking: bool = False  # about the timetable, and has not yet asked to join
    repeat: meaning.Repeat | None = None
    answers: dict[str, str] = {}
    suggested: list[str] = []  # services put forward in place of one that they may not book
    says_returning: bool | None = None
    redo: meaning.Field | None = None  # a detail that the caller said was wrong
    need: str | None = None  # what they asked for, when no service fits it
    opening: str = ""  # the words that gave the service
    recalled: bool = False  # they have disputed something, so nothing more is taken from their last visit
    refused: list[str] = []  # services that no need is matched to again
    listed_services: bool = False
    acknowledged: list[str] = []  # the services that they have heard us take
    page: int = 0  # of the keypad's list of services
    waitlist: Literal["wanted", "declined"] | None = None
    then: "BookTask | None" = None  # a further booking that was asked for

    @property
    def seat_count(self) -> int:
        return max(1, (self.seats or 1) + self.more_seats)

    @property
    def seats_if_several(self) -> int | None:
        return self.seat_count if self.seat_count > 1 else None

    @property
    def all_services(self) -> list[str]:
        """One for each appointment of the visit; empty while anybody's is unknown."""
        each = [guest.services or self.services for guest in self.guests] or [self.services]
        return [service for services in each for service in services][:MAX_VISIT_PARTS] if all(each) else []

    def questions(self, business: Business) -> list[Question]:
        return [
            each for service in filter(None, map(business.service, self.all_services)) for each in service.questions
        ]

    def open_question(self, business: Business) -> Question | None:
        return next((question for question in self.questions(business) if question.label not in self.answers), None)


class MoveTask(BaseModel):
    kind: Literal["move"] = "move"
    finder: Finder = Finder()
    search: Search = Search()
    same_time: bool = False
    service: str | None = None  # what it should become
    is_replacement: bool = False  # even if that service could be an add-on
    dropped: list[str] = []  # add-ons
    changes_address: bool = False
    also: list[str] = []  # services to book straight after it, once it is moved
    others: list[list[str]] = []  # further visits to move, for "move both"
    asks_address: bool = False  # the one that we have is wrong
    shift: timedelta | None = None  # "an hour later", until the booking that it refers to is known
    steps: list[Step] = []  # "the week after", likewise
    relative: str | None = (
        None  # "earlier", "later", "sooner" or "same_day", until the booking that it refers to is known
    )


class FindTask(BaseModel):
    kind: Literal["cancel", "lookup", "late"]
    finder: Finder = Finder()
    words: str = ""  # what a late caller said
    wants_reference: bool = False
    is_a_guess: bool = False  # they spoke of their booking, and have yet to say what they want
    seats: int | None = None  # how many of a booking's seats to give up


class MessageTask(BaseModel):
    kind: Literal["message"] = "message"
    taken: bool = False
    about: str = ""  # what led to it, for staff
    is_question: bool = False  # it is with staff already, and only the way to answer is missing
    wants_a_call: bool = False  # about something that is with staff already
    item_id: str | None = None
    so_far: str = ""  # an introduction, which waits for the message itself
    parts: int = 0
    listening: bool = False  # they may have more to say
    asked_name: bool = False
    lead: str | None = None  # the service that they want a quote for
    asked_address: int = 0
    turned_down: BookTask | None = None  # for being outside the service area
    still_to_ring: list[str] = []  # in order, if nobody takes the call


class LeaveWaitlistTask(BaseModel):
    kind: Literal["leave_waitlist"] = "leave_waitlist"


Task = BookTask | MoveTask | FindTask | MessageTask | LeaveWaitlistTask


class Caller(BaseModel):
    name: str | None = None
    name_unsure: bool = False
    name_skipped: bool = False
    doubted_words: list[str] = []  # of a name just heard, until their spelling has been asked for
    misgreeted: bool = False
    phone: str | None = None  # a number that they gave, which proves nothing
    phone_checked: bool = False
    email: str | None = None
    no_contact: bool = False
    says_returning: bool | None = None
    variants: list[str] = []  # said for the booking in hand
    street: str | None = None
    postcode: str | None = None
    offered_answers: dict[str, str] = {}  # to the owner's questions, before they were asked
    unlocked: list[str] = []


class Done(BaseModel):
    """The last change, which the caller may still want to take back or adjust."""

    kind: Literal["book", "move", "cancel"]
    booking_ids: list[str]
    old_start: datetime | None = None
    old_staff: str | None = None
    seats: int = 0  # given up, of a booking that stays
    turn: int


class ReadBack(BaseModel):
    """The facts of the open proposal, which a yes may repeat."""

    start: datetime
    services: list[str]
    staff: list[str]
    names: list[str]
    seats: int = 1
    customer: CustomerDetails | None = None  # of a new booking


class Option(BaseModel):
    """What a key stands for."""

    intent: Literal["book", "reschedule", "cancel", "lookup", "human", "goodbye"] | None = None
    answer: meaning.YesOrNo | None = None
    cue: meaning.Cue | None = None
    change: meaning.Field | None = None
    service: str | None = None
    variant: str | None = None
    staff: str | None = None
    day: date | None = None
    choice: int | None = None
    scope: meaning.Scope | None = None


class Worry(BaseModel):
    """Words that may describe a danger, and the reply that waits while the caller is asked."""

    words: str
    danger: meaning.Danger
    reply: Reply | None
    menu: dict[str, Option]
    asked_twice: bool = False


class State(BaseModel):
    version: Literal[1] = 1
    language: str | None = None  # None for the business's first
    greeted_in: list[str] = []  # once the language has changed
    caller: Caller = Caller()
    task: Annotated[Task, Field(discriminator="kind")] | None = None
    paused: BookTask | None = None  # a booking to come back to
    proposal_id: str | None = None
    read_back: ReadBack | None = None
    done: Done | None = None
    last_reply: Reply | None = None
    menu: dict[str, Option] = {}
    keypad: bool = False
    slow: bool = False
    turns: int = 0
    failures: int = 0  # at the open question
    silences: int = 0
    stalls: int = 0  # replies in a row that were the same as the one before
    circles: int = 0
    guesses: int = 0  # turns that rested on a hosted model since our own was last sure
    waiting: bool = False  # the caller asked for a moment
    said_bye: bool = False
    thanked: bool = False
    gave_way: bool = False  # has been handed on once for not being understood
    urgent: bool = False  # the alarm has been raised
    worry: Worry | None = None
    story: str = ""  # told last turn with no request, and kept in case it is meant for staff
    turned_away: str | None = None  # why, last time
    event: date | None = None  # a day that they spoke of, which "the week before" counts from
    notes_left: int = 0
    last_note: str | None = None  # the inbox item that a call back would be about
    advice: int | None = None  # the owner's urgent advice that was given
    condoled: bool = False
    transfers: int = 0
    with_staff: bool = False  # a transfer was accepted
    topic: meaning.Topic | None = None  # a question that waits for its service
    last_topic: meaning.Topic | None = None  # which "and Saturday?" goes on with
    mentioned: list[str] = []  # services just asked about, which "book it" refers to
    asked_about: Search | None = None  # the person and day of their last question, which "book with him" refers to
    in_mind: list[str] = []  # the visit just spoken of, which "move it" refers to
    recalls_for: str | None = None  # the customer who is to be asked about recall texts
    outcome: str | None = None

    @property
    def asked(self) -> Asked:
        return self.last_reply.asked if self.last_reply else Asked.OPEN
