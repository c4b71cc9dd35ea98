"""The business file's keys, and the checks between them."""

import hashlib
from collections import Counter
from datetime import date
from functools import cached_property
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from calendar_core import rules
from calendar_core.constraints import DayRange
from receptionist.business.hours import Week, by_weekday
from receptionist.business.values import (
    Country,
    Day,
    Identifier,
    Name,
    Names,
    Section,
    Sentence,
    ZoneName,
    suggestion,
    to_e164,
)


def _phone(number: str, info: ValidationInfo) -> str:
    country = (info.context or {}).get("country", "US")
    if (whole := to_e164(number, country)) is None:
        raise ValueError(f'"{number}" is not a whole phone number; write it like "+12025550100"')
    return whole


Phone = Annotated[str, AfterValidator(_phone)]


class BookingPolicy(Section):
    slot_minutes: int = Field(15, ge=5, le=240)
    min_notice_minutes: int = Field(60, ge=0, le=525_600)
    horizon_days: int = Field(90, ge=1, le=730)
    max_bookings_per_number: int = Field(6, ge=1)
    max_withheld_bookings: int = Field(20, ge=0)
    max_holds: int = Field(250, ge=1)


class Dates(Section):
    first: Day = Field(alias="from")
    to: Day | None = None
    reason: str = Field("", max_length=100)

    @property
    def last(self) -> date:
        return self.to or self.first

    @property
    def days(self) -> DayRange:
        return DayRange(self.first, self.last)

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.last < self.first:
            raise ValueError('"to" is before "from"; swap them')
        return self


class Service(Section):
    id: Identifier
    name: Name
    aliases: Names = ()
    minutes: int = Field(ge=5, le=720)
    buffer_minutes: int = Field(0, ge=0, le=240)
    price: Name | None = None


class StaffMember(Section):
    id: Identifier
    name: Name
    aliases: Names = ()
    services: Names | None = None
    hours: Week | None = None


class Faq(Section):
    question: Sentence
    answer: Sentence
    also_asked_as: tuple[Sentence, ...] = ()


class Business(Section):
    name: Name
    timezone: ZoneName
    country: Country = "US"
    address: Sentence | None = None
    phone: Phone | None = None  # the number that customers know
    transfer_to: Phone | None = None
    greeting: Sentence | None = None
    emergency_number: Annotated[str, Field(pattern=r"^\d{2,6}$")] | None = None
    booking: BookingPolicy = BookingPolicy()
    hours: Week
    closures: tuple[Dates, ...] = ()
    services: tuple[Service, ...] = Field(min_length=1, max_length=200)
    staff: tuple[StaffMember, ...] = Field(min_length=1, max_length=200)
    faq: tuple[Faq, ...] = Field((), max_length=500)

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        for key, items in (("services", self.services), ("staff", self.staff)):
            for repeated, count in Counter(item.id for item in items).items():
                if count > 1:
                    raise ValueError(f'{key}: the id "{repeated}" is used twice; give each its own')
        if not any(self.hours.values()):
            raise ValueError('hours: no day is open; add a line like monday = ["9am-5pm"]')
        known = [service.id for service in self.services]
        for member in self.staff:
            for service in member.services or ():
                if service not in known:
                    raise ValueError(f'staff "{member.id}", services: no id "{service}"; {suggestion(service, known)}')
        for service in known:
            if not self.staff_for(service):
                raise ValueError(f'services "{service}": nobody does it; add it to the services of a staff member')
        return self

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    @cached_property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @cached_property
    def rules(self) -> rules.Rules:
        return rules.Rules(
            zone=self.zone,
            hours=by_weekday(self.hours),
            closures=tuple(closure.days for closure in self.closures),
            slot_minutes=self.booking.slot_minutes,
            min_notice_minutes=self.booking.min_notice_minutes,
            horizon_days=self.booking.horizon_days,
            services={s.id: rules.Service(s.id, rules.Shape(s.minutes, s.buffer_minutes)) for s in self.services},
            staff={
                member.id: rules.Staff(
                    member.id,
                    services=None if member.services is None else frozenset(member.services),
                    hours=None if member.hours is None else by_weekday(member.hours),
                )
                for member in self.staff
            },
        )

    def service(self, service_id: str) -> Service | None:
        return next((service for service in self.services if service.id == service_id), None)

    def member(self, staff_id: str) -> StaffMember | None:
        return next((member for member in self.staff if member.id == staff_id), None)

    def service_name(self, service_id: str) -> str:
        """A booking can outlive its service or its staff member, and then shows the id."""
        service = self.service(service_id)
        return service.name if service else service_id

    def staff_name(self, staff_id: str) -> str:
        member = self.member(staff_id)
        return member.name if member else staff_id

    def staff_for(self, service_id: str) -> list[StaffMember]:
        return [member for member in self.staff if member.services is None or service_id in member.services]
