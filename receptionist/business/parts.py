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
    min_notice_minutes: int = Field(60, ge=0, le=525_600)
    horizon_days: int = Field(90, ge=1, le=730)
    cancel_cutoff_hours: float = Field(0, ge=0, le=720)
    max_bookings_per_number: int = Field(6, ge=1)
    max_appointments_per_number: int = Field(30, ge=1)  # past it, a series becomes a request
    max_withheld_bookings: int = Field(20, ge=0)
    max_holds: int = Field(250, ge=1)


class OnlineBooking(Section):
    enabled: bool = False
    max_codes_per_day: int = Field(100, ge=1)
    max_unproven_requests: int = Field(10, ge=0)  # waiting at once, made while no code could be texted


class Dates(Section):
    first: Day = Field(alias="from")
    to: Day | None = None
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
    ask: Sentence
    yes_no: bool = False
    remember: bool = optional(False)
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
    name: Name
    aliases: Names = ()
    minutes: Minutes | None = None
    price: Name | None = None
    es: VariantWords | None = translation()


class Service(Section):
    id: Identifier
    name: Name
    aliases: Names = ()
    description: Sentence | None = Field(None, exclude_if=lambda text: text is None)
    fallback: bool = Field(False, exclude_if=lambda chosen: not chosen)
    minutes: Minutes
    buffer_minutes: int = Field(0, ge=0, le=240)
    price: Name | None = None
    color: Annotated[Color, AnySpelling] | None = optional(None)  # on the calendar
    gap_after_minutes: int = Field(0, ge=0)
    gap_minutes: int = Field(0, ge=0)
    needs: Names = Field((), max_length=3)
    min_notice_minutes: int | None = Field(None, ge=0, le=525_600)
    horizon_days: int | None = Field(None, ge=1, le=730)
    variants: tuple[Variant, ...] = optional((), max_length=12)
    ask_variant: Sentence | None = optional(None)
    add_ons: Names = optional((), max_length=6)
    at_customer: bool = optional(False)
    travel_minutes: int = optional(0, ge=0, le=240)
    arrival_window_minutes: int = optional(0, ge=0, le=480)
    lead_only: bool = optional(False)
    recall_weeks: int | None = optional(None, ge=1, le=260)
    recall_months: int | None = optional(None, ge=1, le=60)
    staff_only: bool = False
    customers: Annotated[Literal["anyone", "new", "returning"], AnySpelling] = "anyone"
    request_only: bool = False
    questions: tuple[Question, ...] = Field((), max_length=8)
    es: ServiceWords | None = translation()
    seats: int | None = optional(None, ge=1, le=500)
    sessions: tuple[Session, ...] = optional((), max_length=100)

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


class StaffMember(Section):
    id: Identifier
    name: Name
    aliases: Names = ()
    services: Names | None = None
    hours: Week | None = None
    phone: Phone | None = None
    minutes: dict[str, Minutes] = Field(default_factory=dict)
    prices: dict[str, Name] = Field(default_factory=dict)
    special_hours: tuple[SpecialHours, ...] = ()
    time_off: tuple[Dates, ...] = ()
    # Left out of a dump when empty, so that it does not change the version of a stored business.
    calendars: tuple[OutsideCalendar, ...] = Field((), max_length=10, exclude_if=lambda calendars: not calendars)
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
    es: FaqWords | None = translation()


class Resource(Section):
    """Rooms, chairs or devices of one kind."""

    id: Identifier
    name: Name
    count: int = Field(1, ge=1, le=50)


class Urgent(Section):
    phrases: Names = Field(min_length=1)
    advice: Sentence
    transfer_to: Phone | None = None
    es: UrgentWords | None = translation()


class Answering(Section):
    mode: Annotated[Literal["always", "after_hours", "ring_first", "paused"], AnySpelling] = "always"
    ring: Phone | None = None
    ring_seconds: int = Field(20, ge=5, le=120)


class Privacy(Section):
    discreet: bool = False
    reference_unless_vouched: bool = False
    webhook_names_service: bool = False  # even when discreet
