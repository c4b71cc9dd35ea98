"""The tables inside the business file."""

import re
from datetime import date, timedelta
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from calendar_core import rules
from calendar_core.constraints import DayRange
from receptionist.business.calendars import OutsideCalendar
from receptionist.business.hours import Shifts, Week
from receptionist.business.timetable import Session
from receptionist.business.values import (
    Day,
    Identifier,
    Mistake,
    Name,
    Names,
    Section,
    Sentence,
    name_key,
    new_identifier,
    to_e164,
)


def _phone(number: str, info: ValidationInfo) -> str:
    country = (info.context or {}).get("country", "US")
    if (whole := to_e164(number, country)) is None:
        fault = f'"{number}" is not a whole phone number'
        on_form = f"{fault}; include the area code, or start with + for another country"
        raise Mistake(f'{fault}; write it like "+12025550100"', (), on_form)
    return whole


def _as_keyword(value: Any) -> Any:
    return "_".join(value.lower().replace("-", " ").split()) if isinstance(value, str) else value


Phone = Annotated[str, AfterValidator(_phone)]
AnySpelling = BeforeValidator(_as_keyword)
Minutes = Annotated[int, Field(ge=5, le=720)]
_LASTING = re.compile(
    r"(?i)(?:pet|dog|cat|vehicle|car)(?:'?s)?(?: name)?|breed|make(?: and model)?|model|plate|registration"
)

Color = Literal["teal", "purple", "orange", "blue", "pink", "green", "yellow", "cyan", "brown", "indigo"]
COLORS: tuple[str, ...] = get_args(Color)
Language = Literal["en", "es"]  # each has a folder in `language/`
LANGUAGE_NAMES: dict[str, str] = dict(zip(get_args(Language), ("English", "Spanish"), strict=True))
ENGLISH: Language = "en"


def optional(default: Any, **limits: Any) -> Any:
    """Left out of a dump while it has its default, so that the version of a stored business stays the same."""
    return Field(default, exclude_if=lambda value: value == default, **limits)


def translation() -> Any:
    """The field of a table such as `es`. When empty it is left out of a dump, so a stored version stays the same."""
    return Field(None, exclude_if=lambda table: table is None)


class BusinessWords(Section):
    greeting: Sentence | None = None
    address: Sentence | None = None


class DatesWords(Section):
    reason: Name | None = None


class QuestionWords(Section):
    label: Name | None = None
    ask: Sentence | None = None


class StaffWords(Section):
    name: Name | None = None
    aliases: Names = ()


class VariantWords(StaffWords):
    price: Name | None = None


class ServiceWords(VariantWords):
    description: Sentence | None = None
    ask_variant: Sentence | None = optional(None)


class FaqWords(Section):
    question: Sentence | None = None
    answer: Sentence | None = None
    also_asked_as: tuple[Sentence, ...] = ()


class UrgentWords(Section):
    phrases: Names = ()
    advice: Sentence | None = None


class BookingPolicy(Section):
    slot_minutes: int = Field(15, ge=5, le=240)
    """Appointments start this far apart, counted from the start of each shift."""
    min_notice_minutes: int = Field(60, ge=0, le=525_600)
    """The soonest that a customer can book."""
    horizon_days: int = Field(90, ge=1, le=730)
    """The furthest ahead that a customer can book."""
    cancel_cutoff_hours: float = Field(0, ge=0, le=720)
    """Closer to the appointment than this, only staff can move or cancel it. A booking can always be undone in its
    first 10 minutes."""
    max_bookings_per_number: int = Field(6, ge=1)
    """The coming bookings that one number may make, and its waitlist entries. A visit or a series counts once."""
    max_appointments_per_number: int = Field(30, ge=1)
    """The coming appointments on one number, with each date of a series counted. Past it, a series is a request."""
    max_withheld_bookings: int = Field(20, ge=0)
    """The coming bookings by all callers without caller ID together."""
    max_holds: int = Field(250, ge=1)
    """The times held at once during read-backs. Past it, callers can still book, but nothing is kept meanwhile."""


class OnlineBooking(Section):
    enabled: bool = False
    """Whether `/book` is open."""
    max_codes_per_day: int = Field(100, ge=1)
    """How many codes are texted in 24 hours, to all visitors together."""
    max_unproven_requests: int = Field(10, ge=0)
    """How many requests, made while no code could be texted, may wait at once. With 0, none is taken."""


class Dates(Section):
    first: Day = Field(alias="from")
    """The first day. Write dates as `2027-07-05`; a spelling that could mean two dates is refused."""
    to: Day | None = None
    """The last day, if there are several."""
    reason: str = Field("", max_length=100)
    es: DatesWords | None = translation()

    @property
    def last(self) -> date:
        return self.to or self.first

    @property
    def days(self) -> DayRange:
        return DayRange(self.first, self.last)

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.last < self.first:
            raise Mistake('"to" is before "from"; swap them', ("to",), "this is before the first day")
        return self


class Question(Section):
    label: Name
    """The heading under which the answer is stored on the booking, such as `"Vehicle"`."""
    ask: Sentence
    yes_no: bool = False
    remember: bool = optional(False)
    """Keeps a returning customer's answer. One that is labelled Pet, Breed, Vehicle or the like is kept anyway."""
    es: QuestionWords | None = translation()

    @property
    def lasts(self) -> bool:
        """Whether a returning customer's answer is likely to be the same again."""
        return self.remember or (not self.yes_no and _LASTING.fullmatch(self.label) is not None)

    def heading(self, language: str) -> str:
        """What a customer hears in place of the label, under which staff find the answer."""
        words: QuestionWords | None = getattr(self, language, None)
        return (words.label or words.ask if words else None) or self.label


class Variant(Section):
    """A size or kind of a service. What it leaves out is the service's own."""

    id: Identifier
    """It may be left out, and is then made from the name."""
    name: Name
    aliases: Names = ()
    """A caller who says one of these, such as `"labrador"`, is not asked for the size."""
    minutes: Minutes | None = None
    price: Name | None = None
    es: VariantWords | None = translation()


class Service(Section):
    id: Identifier
    """Bookings refer to it, so keep it when you rename the service."""
    name: Name
    aliases: Names = ()
    description: Sentence | None = Field(None, exclude_if=lambda text: text is None)
    """What it is for, in callers' words: `"leaks, dripping taps"`. A described need is matched against it."""
    fallback: bool = Field(False, exclude_if=lambda chosen: not chosen)
    """It is booked when a described need fits nothing else. If no service has this, staff get a message."""
    minutes: Minutes
    """The appointment must end by closing time. A lead needs none, nor a service whose variants all have theirs."""
    buffer_minutes: int = Field(0, ge=0, le=240)
    """The time kept free afterwards. It may run past closing time."""
    price: Name | None = None
    color: Annotated[Color, AnySpelling] | None = optional(None)
    """Its colour on the calendar. By default, colours are given in the order of the services."""
    gap_after_minutes: int = Field(0, ge=0)
    """When the gap starts. A gap is a stretch inside the service, such as colour developing."""
    gap_minutes: int = Field(0, ge=0)
    """How long the staff member is then free to take someone else. The room stays in use."""
    needs: Names = Field((), max_length=3)
    """Ids from `[[resources]]`. One of each is reserved."""
    min_notice_minutes: int | None = Field(None, ge=0, le=525_600)
    """This service's own, in place of that under `[booking]`."""
    horizon_days: int | None = Field(None, ge=1, le=730)
    """This service's own, in place of that under `[booking]`."""
    variants: tuple[Variant, ...] = optional((), max_length=12)
    """Sizes or kinds. One that leaves out `minutes` or `price` has the service's. A variant's price outranks a person's
    own, and a person's own length shifts every variant by the same minutes."""
    ask_variant: Sentence | None = optional(None)
    """How the question is put, such as `"Is your dog small or large?"`. Without it, the variants are listed."""
    add_ons: Names = optional((), max_length=6)
    """The ids of other services, which have no variants. Their minutes, prices, rooms and questions join the one
    appointment, with somebody who does them all."""
    at_customer: bool = optional(False)
    """The address is taken before any time is offered, read back, and stored on the booking."""
    travel_minutes: int = optional(0, ge=0, le=240)
    """The time kept free before such a job. It may lie before opening time. A later part of a visit needs none."""
    arrival_window_minutes: int = optional(0, ge=0, le=480)
    """The customer is promised a window of this length, which opens at the booked time."""
    lead_only: bool = optional(False)
    """Nothing is booked. The caller's details go to the inbox, so that you can quote."""
    recall_weeks: int | None = optional(None, ge=1, le=260)
    """When the customer is due again. Give weeks or months, not both."""
    recall_months: int | None = optional(None, ge=1, le=60)
    staff_only: bool = False
    """Callers who ask for it are passed to a person, and `/book` does not list it."""
    customers: Annotated[Literal["anyone", "new", "returning"], AnySpelling] = "anyone"
    """Who may book it. A number with a past visit, or entered by staff, is returning; anyone else is asked."""
    request_only: bool = False
    """The time is kept as `requested` until staff decide, and the customer is texted the decision. Moving it asks
    again, and it goes back to the approved time if staff decline."""
    questions: tuple[Question, ...] = Field((), max_length=8)
    es: ServiceWords | None = translation()
    seats: int | None = optional(None, ge=1, le=500)
    """Makes it a class, whose price is for one seat. A class has no gap, variants, add-ons or house calls."""
    sessions: tuple[Session, ...] = optional((), max_length=100)
    """A class's weekly timetable. Each session must fit in the opening hours and the teacher's, and takes its teacher
    and room even while it is empty. Two sessions of one class cannot start together."""

    def shape(self, minutes: int | None = None) -> rules.Shape:
        gap = (self.gap_after_minutes, self.gap_minutes)
        whole = rules.Shape(max(self.minutes, sum(gap) + 1), self.buffer_minutes, *gap, self.travel_minutes)
        return whole.lasting(minutes or self.minutes)  # a short variant may end before the gap does

    @property
    def fits_a_claim(self) -> bool:
        return timedelta(minutes=self.travel_minutes + self.minutes + self.buffer_minutes) <= rules.LONGEST_CLAIM

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, table: Any) -> Any:
        """A lead needs no length, a service may leave it to its variants, and a variant's id can follow its name."""
        if not isinstance(table, dict):
            return table
        table, keys = dict(table), {str(key).lower(): key for key in table}
        variants = table.get(keys.get("variants"))
        rows = [row for row in variants if isinstance(row, dict)] if isinstance(variants, list) else []
        if rows and len(rows) == len(variants or ()):
            taken = [str(row.get("id")) for row in rows]
            for index, row in enumerate(rows):
                if "id" not in map(str.lower, row):
                    taken.append(new_identifier(str(row.get("name", "")), taken))
                    rows[index] = {"id": taken[-1]} | row
            table[keys["variants"]] = rows
        if "minutes" not in keys and rows and all("minutes" in row for row in rows):
            table["minutes"] = rows[0]["minutes"]
        elif "minutes" not in keys and table.get(keys.get("lead_only")):
            table["minutes"] = 60
        return table

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        for names in ([each.id for each in self.variants], [name_key(each.name) for each in self.variants]):
            if len(set(names)) < len(names):
                raise Mistake("variants: two have the same id or name", ("variants",), "two have the same name")
        for key in ("travel_minutes", "arrival_window_minutes"):
            if getattr(self, key) and not self.at_customer:
                on_form = "this is only for work at the customer's address; tick that, or empty this"
                raise Mistake(f"{key} needs at_customer = true", (key,), on_form)
        if not self.fits_a_claim:
            why = "with its travel and the time kept free afterwards, it would last over 16 hours"
            raise Mistake(why, ("travel_minutes",), why)
        if self.recall_weeks and self.recall_months:
            raise Mistake("set recall_weeks or recall_months, not both", ("recall_months",), "give weeks or months")
        return self

    @model_validator(mode="after")
    def _a_class_has_both(self) -> Self:
        if self.sessions and not self.seats:
            raise Mistake("a class with sessions needs seats; add seats = 12", ("seats",), "a class needs its seats")
        if self.seats and not self.sessions:
            example = 'sessions = [{ days = ["monday"], at = "6pm", staff = "ana" }]'
            raise Mistake(
                f"a class with seats needs sessions; add {example}",
                ("seats",),
                "a class needs at least one session; add one, or empty this",
            )
        for key in ("gap_minutes", "variants", "add_ons", "at_customer", "lead_only") if self.seats else ():
            if getattr(self, key):
                raise Mistake(
                    f"a class cannot have {key}; remove that, or its seats", (key,), "this is not for a class"
                )
        return self

    @model_validator(mode="after")
    def _gap_lies_inside(self) -> Self:
        fits = self.gap_minutes and 0 < self.gap_after_minutes < self.minutes - self.gap_minutes
        if (self.gap_minutes or self.gap_after_minutes) and not fits:
            raise Mistake(
                "set both gap_after_minutes and gap_minutes, to less than minutes together",
                ("gap_minutes",),
                f"the gap needs a start and a length, and must end inside the {self.minutes} minutes; "
                "shorten it, or empty both",
            )
        return self


class SpecialHours(Section):
    date: Day
    hours: Shifts
    """Such as `["10am-2pm"]`."""


class StaffMember(Section):
    id: Identifier
    """Bookings refer to it, so keep it when you rename the person."""
    name: Name
    aliases: Names = ()
    services: Names | None = None
    """The ids of the services that they do. By default they do all."""
    hours: Week | None = None
    """Written as the business's `hours`, which are the default. They count only while the business is open."""
    phone: Phone | None = None
    """It is rung for a caller who asks for them by name, on a day that they work."""
    minutes: dict[str, Minutes] = Field(default_factory=dict)
    """Their own lengths, by service id: `{ haircut = 45 }`."""
    prices: dict[str, Name] = Field(default_factory=dict)
    """Their own prices, by service id. These have no translation."""
    special_hours: tuple[SpecialHours, ...] = ()
    """They replace the hours of one date, even on a closed weekday, but not during a closure."""
    time_off: tuple[Dates, ...] = ()
    # Left out of a dump when empty, so that it does not change the version of a stored business.
    calendars: tuple[OutsideCalendar, ...] = Field((), max_length=10, exclude_if=lambda calendars: not calendars)
    """Their outside calendars, whose busy times stop bookings."""
    es: StaffWords | None = translation()

    @model_validator(mode="after")
    def _calendars_differ(self) -> Self:
        if len({calendar.id_for(self.id) for calendar in self.calendars}) < len(self.calendars):
            twice = "the same calendar is there twice; remove one"
            raise Mistake(twice, ("calendars",), "this calendar is connected already")
        return self


class Faq(Section):
    question: Sentence
    answer: Sentence
    also_asked_as: tuple[Sentence, ...] = ()
    """Other wordings of the question. Add those that reach your inbox."""
    es: FaqWords | None = translation()


class Resource(Section):
    """Rooms, chairs or devices of one kind."""

    id: Identifier
    """The name by which a service's `needs` refers to it."""
    name: Name
    """What staff call it, such as `"Treatment room"`."""
    count: int = Field(1, ge=1, le=50)


class Urgent(Section):
    phrases: Names = Field(min_length=1)
    """Such as `["burst pipe"]`. They are noticed in any word order or inflection."""
    advice: Sentence
    transfer_to: Phone | None = None
    """The number that is rung at any hour, in place of `on_call`. In writing, the customer is given it."""
    es: UrgentWords | None = translation()


class Answering(Section):
    mode: Annotated[Literal["always", "after_hours", "ring_first", "paused"], AnySpelling] = "always"
    """`ring_first` rings staff at any hour, and the receptionist answers if nobody presses 1. `after_hours` does that
    only while you are open. `paused` forwards every call to staff, with no key to press."""
    ring: Phone | None = None
    """The phone that rings first. By default it is `transfer_to`."""
    ring_seconds: int = Field(20, ge=5, le=120)


class Privacy(Section):
    discreet: bool = False
    """Texts name no service, nobody is greeted by name, and a booking is told or changed only with its reference."""
    reference_unless_vouched: bool = False
    """The reference is also needed when the carrier does not attest to the caller ID (SHAKEN/STIR level A). Outside the
    US and Canada that is every call."""
    webhook_names_service: bool = False
    """The webhook names the service even though `discreet` is on."""
