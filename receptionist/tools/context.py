"""Who is acting, what a tool is given, and how it refuses."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, wraps
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from calendar_core.diary import Diary
from calendar_core.slots import Visit
from receptionist.business import Business
from receptionist.business.values import E164 as E164
from receptionist.business.values import Id as Id
from receptionist.business.values import PersonName as PersonName
from receptionist.business.values import ServiceKey as ServiceKey
from receptionist.events import BookingEvent, Event
from receptionist.monitoring.tracing import tool_span
from receptionist.store.business_versions import classes_saved_since
from receptionist.store.database import UnitOfWork
from receptionist.store.outside_calendars import unread_staff
from receptionist.store.waitlist import offer_to

ONLINE, UNPROVEN = "online", "online_unproven"  # the public page's sources, with a texted code and without one


@dataclass(frozen=True)
class Actor:
    kind: Literal["caller", "link", "staff", "import", "system"]
    source: str  # recorded on bookings: voice, sms, chat, api...
    phone: str | None = None  # caller ID; a number that was only spoken never goes here
    vouched: bool = False
    conversation_id: str | None = None
    unlocked: frozenset[str] = frozenset()  # bookings that they made, or proved to be theirs
    rehearsal: bool = False
    user: str = ""  # who is signed in to the dashboard

    @property
    def is_customer(self) -> bool:
        return self.kind in ("caller", "link")


@dataclass(frozen=True)
class Refused:
    reason: str
    alternatives: tuple[Visit, ...] = ()
    detail: str = ""  # a more exact message than the reason's own

    @property
    def message(self) -> str:
        return self.detail or _MESSAGES[self.reason]


_MESSAGES = {
    "unknown_service": "There is no service with that id.",
    "unknown_staff": "There is no staff member with that id.",
    "not_offered": "That staff member does not do this service.",
    "past": "That time has passed.",
    "too_soon": "That is sooner than the notice that this service needs.",
    "too_far": "That is further ahead than bookings are taken.",
    "closed": "The business is closed that day.",
    "outside_hours": "The appointment would fall outside opening hours.",
    "staff_off": "The staff member is not working then.",
    "off_grid": "Appointments do not start at that minute.",
    "blocked": "That time is blocked.",
    "taken": "That time is taken.",
    "no_session": "The class has no session then.",
    "full": "That session does not have enough seats left.",
    "not_a_class": "Only a class has seats.",
    "too_many_seats": "Only staff can book as many seats at once.",
    "not_found": "There is no such booking.",
    "not_live": "The booking is cancelled or over.",
    "name_required": "A booking needs a name.",
    "not_allowed": "Only staff can do that.",
    "too_many_bookings": "This number already has as many bookings as it may.",
    "staff_only": "Only staff can book this service.",
    "lead_only": "This work is quoted first, and is not booked directly.",
    "variant_required": "Say which size or kind it is.",
    "address_required": "This work is done at the customer's address, so give one.",
    "postcode_required": "The address needs its postcode.",
    "outside_area": "That postcode is outside the service area.",
    "new_only": "This service is for new customers only.",
    "returning_only": "This service is for returning customers only.",
    "cut_off": "It is too close to the appointment to change it without staff.",
    "not_retryable": "Only what has failed can be tried again.",
    "not_requested": "The booking is not waiting for a decision.",
    "too_many_tries": "Too many wrong tries; try again tomorrow.",
    "not_textable": "That number cannot be texted.",
    "too_many_codes": "As many codes have been texted as may be today.",
    "too_many_requests": "As many online requests are waiting as may be.",
    "wrong_code": "That is not the code that was texted.",
    "code_expired": "The code has expired.",
    "bad_rule": "That repeat rule is not supported.",
    "no_dates": "The series has no dates.",
    "series_too_long": "The series has too many dates, or runs too far ahead.",
    "unknown_resource": "There is no staff member or resource with that id.",
    "bad_length": "A block must end after it starts, and last at most 366 days.",
    "covers_bookings": "That would cover existing bookings; skip those dates or set cover_bookings.",
    "unknown_customer": "There is no such customer. The record may have been merged or erased.",
    "same_customer": "A record cannot be merged with itself.",
    "already_there": "That is already on file.",
    "out_of_date": "Things have changed since this was proposed.",
}


@dataclass
class ToolContext:
    work: UnitOfWork
    business: Business
    actor: Actor
    calls: list[dict[str, Any]] = field(default_factory=list)  # what ran, for the transcript

    @cached_property
    def diary(self) -> Diary:
        at_desk = self.actor.source in ("dashboard", "assistant")  # the API is bound as callers are
        offer = offer_to(self.work, self.actor.phone) if self.actor.phone else None
        avoided = unread_staff(self.work, self.business)
        holder, read_classes = self.actor.conversation_id, partial(classes_saved_since, self.work, self.business)
        return Diary(
            self.work.session, self.business.rules, self.work.now, holder, at_desk, avoided, offer, read_classes
        )

    def record(self, event: Event) -> None:
        if isinstance(event, BookingEvent):
            event = replace(event, source=self.actor.source, user=self.actor.user)
        self.work.record(event, self.actor.kind, self.actor.conversation_id)


class Arguments(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, str_strip_whitespace=True)


def _this_era(instant: Any) -> Any:
    if not 1970 < instant.year < 2200:
        raise ValueError("the year is out of range; use 1971 to 2199")
    return instant


Email = Annotated[str, Field(max_length=254, pattern=r"^[^@\s\x00-\x1f<>,;\"]+@[\w-]+(\.[\w-]+)+$")]
Instant = Annotated[AwareDatetime, AfterValidator(_this_era)]
Note = Annotated[str, Field(max_length=4000, pattern=r"^[^\x00]*$")]

A = TypeVar("A", bound=Arguments)
R = TypeVar("R")


def tool(function: Callable[[ToolContext, A], R]) -> Callable[[ToolContext, A], R]:
    """Note each call, so that staff can see what lay behind a reply."""

    @wraps(function)
    def noted(context: ToolContext, arguments: A) -> R:
        with tool_span(function.__name__) as span:
            span.given(lambda: arguments)
            result = function(context, arguments)
            verdict = result.reason if isinstance(result, Refused) else "ok"
            span.note(result=verdict)
        context.calls.append(
            {
                "tool": function.__name__,
                "arguments": arguments.model_dump(mode="json", exclude_defaults=True),
                "result": verdict,
            }
        )
        return result

    return noted
