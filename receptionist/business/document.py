"""The business file's top level, and the checks between its tables."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from calendar_core import rules
from calendar_core.rules import Rules
from receptionist.business.calendars import OutsideCalendar
from receptionist.business.hours import Week, by_weekday
from receptionist.business.messaging import Alerts, OneOrMany, Texts, Waitlist
from receptionist.business.parts import (
    ENGLISH,
    LANGUAGE_NAMES,
    Answering,
    BookingPolicy,
    BusinessWords,
    Dates,
    Faq,
    Language,
    OnlineBooking,
    Phone,
    Privacy,
    Resource,
    Service,
    StaffMember,
    Urgent,
    optional,
    translation,
)
from receptionist.business.places import Area
from receptionist.business.timetable import with_timetables
from receptionist.business.translations import translated
from receptionist.business.values import Country, Mistake, Name, Section, Sentence, ZoneName, name_key, suggestion
from receptionist.business.variants import Key, check_add_ons, composed, keys_of
from receptionist.business.voice import VoiceChoice


def _language_codes(typed: Any) -> Any:
    """ "ES", "Spanish" and "es-MX" are all "es"."""
    codes = {name.lower(): code for code, name in LANGUAGE_NAMES.items()} | {"español": "es", "espanol": "es"}
    names = typed.split(",") if isinstance(typed, str) else typed
    if not isinstance(names, list | tuple):
        return typed
    plain = (str(name).strip().lower().replace("_", "-").partition("-")[0] for name in names)
    chosen = list(dict.fromkeys(codes.get(name, name) for name in plain))
    if not chosen or any(code not in LANGUAGE_NAMES for code in chosen):
        raise ValueError(
            f"choose one or more of {', '.join(f'{code} ({name})' for code, name in LANGUAGE_NAMES.items())}"
        )
    return chosen


class Business(Section):
    name: Name
    """It is said in the greeting, and written in every text."""
    timezone: ZoneName
    """An IANA name, such as `America/New_York`."""
    country: Country = "US"
    """Two letters. It decides how phone numbers and numeric dates are read."""
    address: Sentence | None = None
    """It is told to callers who ask where you are."""
    phone: Phone | None = None
    """The number that customers know."""
    transfer_to: Phone | None = None
    """It is rung, in open hours, for a caller who asks for a person. It must not forward to the receptionist."""
    on_call_numbers: Annotated[tuple[Phone, ...], OneOrMany] = Field((), alias="on_call", max_length=10)
    """One number or a list, tried in order at any hour for an urgent call. It also gets alerts by default."""
    service_area: Annotated[tuple[Area, ...], OneOrMany] = optional((), max_length=2000)
    """The postcodes of house calls: whole ones such as `"20001"`, beginnings such as `"2001*"`, or first halves such as
    `"SW1A"`. Without it you go anywhere."""
    blocked_numbers: tuple[Phone, ...] = ()
    """Their calls are rejected and their texts ignored."""
    greeting: Sentence | None = None
    """Your own first sentence, in place of "Thanks for calling NAME." "I'm the automated assistant" always follows."""
    languages: Annotated[tuple[Language, ...], BeforeValidator(_language_codes)] = Field(
        (ENGLISH,), exclude_if=lambda languages: languages == (ENGLISH,)
    )
    """The first is the greeting's. With `["es"]` alone, the plain keys are taken to be Spanish."""
    es: BusinessWords | None = translation()
    emergency_number: Annotated[str, Field(pattern=r"^\d{2,6}$")] | None = None
    """It is said to a caller who reports danger to life. By default it is your country's."""
    booking: BookingPolicy = BookingPolicy()
    online_booking: OnlineBooking = OnlineBooking()
    answering: Answering = Answering()
    voice: VoiceChoice = VoiceChoice()
    privacy: Privacy = Privacy()
    texts: Texts = Texts()
    waitlist: Waitlist = Waitlist()
    alerts: Alerts = Alerts()
    hours: Week
    """One line for each open day, such as `monday = ["9am-12pm", "1pm-5:30pm"]`. A day that is left out is closed.
    `9-5`, `09:00-17:00`, `9.30 a.m. to noon` and `6pm-midnight` work too. A range that could mean two things, such as
    `1-5`, is refused. Hours end at midnight at the latest; a night shift goes on in the next day's line."""
    closures: tuple[Dates, ...] = ()
    services: tuple[Service, ...] = Field(min_length=1, max_length=200)
    staff: tuple[StaffMember, ...] = Field(min_length=1, max_length=200)
    """Who takes bookings. A caller who names nobody gets the first free person in the file."""
    resources: tuple[Resource, ...] = Field((), max_length=50)
    """Rooms, chairs and equipment. The database guards them as it does staff."""
    urgent: tuple[Urgent, ...] = Field((), max_length=50)
    """What is urgent in your trade, and your own advice. Danger to life is noticed with no entry here."""
    faq: tuple[Faq, ...] = Field((), max_length=500)
    """Questions are matched by key words and then by meaning. A near miss is never answered, but taken down for
    staff."""
    _language: Language = PrivateAttr(ENGLISH)

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        for key, items in (("services", self.services), ("staff", self.staff), ("resources", self.resources)):
            for repeated, count in Counter(item.id for item in items).items():
                if count > 1:
                    raise ValueError(f'{key}: the id "{repeated}" is used twice; give each its own')
        if not any(self.hours.values()):
            raise Mistake(
                'hours: no day is open; add a line like monday = ["9am-5pm"]', ("hours",), "open on at least one day"
            )
        known = [service.id for service in self.services]
        for member in self.staff:
            for key in ("services", "minutes", "prices"):
                _check_known(f'staff "{member.id}", {key}', getattr(member, key) or (), known)
        for each in self.services:
            _check_known(f'services "{each.id}", needs', each.needs, [resource.id for resource in self.resources])
            teachers = [session.staff for session in each.sessions]
            _check_known(f'services "{each.id}", sessions', teachers, [member.id for member in self.staff])
            for index, member in enumerate(self.staff):
                if each.gap_minutes and member.minutes.get(each.id, 720) <= each.gap_after_minutes + each.gap_minutes:
                    raise Mistake(
                        f'staff "{member.id}", minutes: {each.id} would end inside its gap; lengthen it',
                        ("staff", index, "minutes", each.id),
                        f"{each.name} with {member.name} would end inside its free gap; lengthen it",
                    )
        if self.answering.mode in ("after_hours", "ring_first") and not (self.answering.ring or self.transfer_to):
            raise Mistake(
                f'answering: "{self.answering.mode}" needs a number to ring; set ring or transfer_to',
                ("answering", "ring"),
                "this way of answering needs a number to ring, or a number for a person",
            )
        check_add_ons(self.services, self.staff)
        for index, service in enumerate(known):
            if not self.staff_for(service):
                raise Mistake(
                    f'services "{service}": nobody does it; add it to the services of a staff member',
                    ("services", index),
                    "at least one staff member must do it",
                )
        if any(service.seats for service in self.services):
            self._with_timetables()
        return self

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    @property
    def is_set_up(self) -> bool:
        return self.version != NOT_SET_UP.version

    @property
    def language(self) -> Language:
        """The one that `speaking` chose. Staff read English."""
        return self._language

    def speaking(self, language: str | None) -> "Business":
        """The business as a customer of this language meets it; of its first, if it does not speak that one.

        It is for saying things: a sentence that the owner has not translated is empty in it. Never store it.
        """
        chosen = next((each for each in self.languages if each == language), self.languages[0])
        return self if chosen == ENGLISH else self._translations[chosen]

    @cached_property
    def _translations(self) -> dict[str, "Business"]:
        views = {each: self.model_copy(update=translated(self, each)) for each in self.languages if each != ENGLISH}
        for language, view in views.items():
            view._language = language
        return {str(language): view for language, view in views.items()}

    @cached_property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @cached_property
    def rules(self) -> rules.Rules:
        return self._with_timetables()

    def _with_timetables(self) -> Rules:
        forms = [each for service in self.services for each in map(self.service, keys_of(service)) if each]
        plain = rules.Rules(
            zone=self.zone,
            hours=by_weekday(self.hours),
            closures=tuple(closure.days for closure in self.closures),
            slot_minutes=self.booking.slot_minutes,
            min_notice_minutes=self.booking.min_notice_minutes,
            horizon_days=self.booking.horizon_days,
            services={
                each.id: rules.Service(
                    each.id,
                    each.shape(),
                    needs=tuple(map(self.resource_ids, each.needs)),
                    min_notice_minutes=each.min_notice_minutes,
                    horizon_days=each.horizon_days,
                    seats=each.seats or 0,
                )
                for each in forms
            },
            staff={
                member.id: rules.Staff(
                    member.id,
                    services=None if member.services is None else frozenset(s.id for s in forms if _does(member, s.id)),
                    hours=None if member.hours is None else by_weekday(member.hours),
                    minutes=self._own_minutes(member, forms),
                    special_hours={day.date: day.hours for day in member.special_hours},
                    time_off=tuple(away.days for away in member.time_off),
                )
                for member in self.staff
            },
        )
        return with_timetables(plain, {each.id: each.sessions for each in self.services})

    def _own_minutes(self, member: StaffMember, forms: Iterable[Service]) -> dict[str, int]:
        theirs = (composed(self.services, each.id, member) for each in forms)
        return {each.id: each.minutes for each in theirs if each} if member.minutes else {}

    @cached_property
    def outside_calendars(self) -> dict[str, tuple[StaffMember, OutsideCalendar]]:
        """By an id that is also the source of their busy times."""
        return {each.id_for(member.id): (member, each) for member in self.staff for each in member.calendars}

    @property
    def alert_phones(self) -> tuple[str, ...]:
        """Until the owner says who gets alerts, they go to those who take urgent calls, in the order of ringing."""
        if self.alerts.phones is not None or self.alerts.emails:
            return self.alerts.phones or ()
        return tuple(dict.fromkeys(filter(None, (*self.on_call_numbers, self.transfer_to))))

    def as_document(self) -> dict[str, Any]:
        """Plain values with no None among them, which validate to an equal business."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)

    def namesakes(self) -> dict[tuple[str, int], str]:
        """Each service, person or room that has the name of an earlier one, by its list and its place there.

        Validation lets them pass, since earlier releases stored such businesses; a form cannot add one.
        """
        found: dict[tuple[str, int], str] = {}
        items: tuple[Service | StaffMember | Resource, ...]
        for key in ("services", "staff", "resources"):
            items = getattr(self, key)
            names = [name_key(item.name) for item in items]
            found |= {(key, at): item.name for at, item in enumerate(items) if names.index(names[at]) < at}
        return found

    def service(self, service_id: str) -> Service | None:
        """Also by a key that names a variant and add-ons."""
        listed = next((service for service in self.services if service.id == service_id), None)
        return listed or composed(self.services, service_id)

    @property
    def takes_addresses(self) -> bool:
        return any(each.at_customer or each.lead_only for each in self.services)

    @property
    def has_recalls(self) -> bool:
        return any(each.recall_weeks or each.recall_months for each in self.services)

    def with_variants(self) -> list[Service]:
        """Each service, and after it each of its variants."""
        keys = (str(Key(s.id, variant)) for s in self.services for variant in (None, *(v.id for v in s.variants)))
        return list(filter(None, map(self.service, keys)))

    def is_away(self, service_id: str) -> bool:
        """Whether a booking's address is where its work is done. One that has outlived its service keeps it."""
        service = self.service(service_id)
        return service is None or service.at_customer or service.lead_only

    def price_of(self, service_id: str, staff_id: str | None = None) -> str | None:
        service = composed(self.services, service_id, self.member(staff_id or ""))
        return service.price if service else None

    def member(self, staff_id: str) -> StaffMember | None:
        return next((member for member in self.staff if member.id == staff_id), None)

    def service_name(self, service_id: str) -> str:
        """A booking can outlive its service or its staff member, and then shows the id."""
        service = self.service(service_id) or self.service(Key.of(service_id).service)
        return service.name if service else service_id

    def staff_name(self, staff_id: str) -> str:
        member = self.member(staff_id)
        return member.name if member else staff_id

    def resource_name(self, resource: str, numbered: bool = True) -> str:
        """Of a staff member or a room, by the calendar's name for them."""
        kind, _, number = resource.partition("#")
        room = next((each for each in self.resources if number and each.id == kind), None)
        return self.staff_name(resource) if room is None else f"{room.name} {number}" if numbered else room.name

    def staff_for(self, service_id: str) -> list[StaffMember]:
        return [member for member in self.staff if _does(member, service_id)]

    def resource_ids(self, resource_id: str) -> tuple[str, ...]:
        """The calendar's name for each one of a kind. No staff id can hold a #."""
        count = next((resource.count for resource in self.resources if resource.id == resource_id), 0)
        return tuple(f"{resource_id}#{number + 1}" for number in range(count))


def _does(member: StaffMember, key: str) -> bool:
    chosen = Key.of(key)
    return member.services is None or {chosen.service, *chosen.add_ons} <= set(member.services)


def _check_known(place: str, given: Iterable[str], known: list[str]) -> None:
    for name in given:
        if name not in known:
            raise ValueError(f'{place}: no id "{name}"; {suggestion(name, known)}')


# Stands in while the owner is in the first run. It is never stored, and no caller reaches it.
NOT_SET_UP = Business.model_validate(
    {
        "name": "Receptionist",
        "timezone": "UTC",
        "hours": {"monday": "9am-5pm"},
        "services": [{"id": "not_set_up", "name": "Not set up", "minutes": 30}],
        "staff": [{"id": "not_set_up", "name": "Not set up"}],
    }
)
