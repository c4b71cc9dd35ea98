"""The tables inside the business file."""

from datetime import date
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from calendar_core import rules
from calendar_core.constraints import DayRange
from receptionist.business.calendars import OutsideCalendar
from receptionist.business.hours import Shifts, Week
from receptionist.business.values import Day, Identifier, Mistake, Name, Names, Section, Sentence, to_e164


def _phone(number: str, info: ValidationInfo) -> str:
    country = (info.context or {}).get("country", "US")
    if (whole := to_e164(number, country)) is None:
        raise ValueError(f'"{number}" is not a whole phone number; write it like "+12025550100"')
    return whole


def _as_keyword(value: Any) -> Any:
    return "_".join(value.lower().replace("-", " ").split()) if isinstance(value, str) else value


Phone = Annotated[str, AfterValidator(_phone)]
AnySpelling = BeforeValidator(_as_keyword)
Minutes = Annotated[int, Field(ge=5, le=720)]

Language = Literal["en", "es"]  # each has a folder in `language/`
LANGUAGE_NAMES: dict[str, str] = dict(zip(get_args(Language), ("English", "Spanish"), strict=True))
ENGLISH: Language = "en"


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


class ServiceWords(StaffWords):
    description: Sentence | None = None
    price: Name | None = None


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
    es: QuestionWords | None = translation()

    def heading(self, language: str) -> str:
        """What a customer hears in place of the label, under which staff find the answer."""
        words: QuestionWords | None = getattr(self, language, None)
        return (words.label or words.ask if words else None) or self.label


class Service(Section):
    id: Identifier
    name: Name
    aliases: Names = ()
    description: Sentence | None = Field(None, exclude_if=lambda text: text is None)
    fallback: bool = Field(False, exclude_if=lambda chosen: not chosen)
    minutes: Minutes
    buffer_minutes: int = Field(0, ge=0, le=240)
    price: Name | None = None
    gap_after_minutes: int = Field(0, ge=0)
    gap_minutes: int = Field(0, ge=0)
    needs: Names = Field((), max_length=3)
    min_notice_minutes: int | None = Field(None, ge=0, le=525_600)
    horizon_days: int | None = Field(None, ge=1, le=730)
    staff_only: bool = False
    customers: Annotated[Literal["anyone", "new", "returning"], AnySpelling] = "anyone"
    request_only: bool = False
    questions: tuple[Question, ...] = Field((), max_length=8)
    es: ServiceWords | None = translation()

    def shape(self, minutes: int | None = None) -> rules.Shape:
        return rules.Shape(minutes or self.minutes, self.buffer_minutes, self.gap_after_minutes, self.gap_minutes)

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
            raise ValueError("the same calendar is there twice; remove one")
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
