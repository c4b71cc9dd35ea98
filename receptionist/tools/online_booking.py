"""Booking on the public page: a time is held while a texted code proves the number.

Until then nothing that is answered depends on what is on file about that number.
"""

import secrets
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import func, or_
from sqlmodel import col, select

from calendar_core.constraints import Days, Times
from calendar_core.tables import Booking
from receptionist.store import booking_links, limits, outbox
from receptionist.store.tables import OnlineAttempt
from receptionist.tools import account_faults, deliveries, text_budgets
from receptionist.tools.availability import HoldSlot, Part, hold_slot, release_hold
from receptionist.tools.bookings import BookAppointment, book_appointment
from receptionist.tools.context import ONLINE, UNPROVEN, Actor, Arguments, Id, Instant, Refused, ToolContext, tool
from receptionist.tools.particulars import check_particulars
from receptionist.tools.policy import check_services
from receptionist.tools.waitlist import JoinWaitlist, Wish, join_waitlist, note_free_seats

CODE_NOTICE, LINK_NOTICE = "booking_code", "booking_link"
VISITOR = Actor("caller", ONLINE)
CODE_MINUTES = 10
TRIES_AT_A_CODE = 5
CODES_FOR_A_NUMBER = 5  # a day
CODES_FOR_A_VISITOR = 10  # a day
REQUESTS_FOR_A_VISITOR = 3  # a day
HOLDS_AT_ONCE = 10
LINKS_FOR_A_NUMBER = 3  # a day
_DAY = timedelta(days=1)
_ALL_CODES = "online-codes"
_WAITING = "waiting"  # in an attempt's `wanted`, for the waitlist: false until they are on it


class StartOnline(Arguments):
    attempt: Id
    visitor: Id
    wanted: BookAppointment
    waits: bool = False  # for seats in a session that is full


class EnterCode(Arguments):
    attempt: Id
    code: str
    start: Instant | None = None  # another time, when theirs has gone
    staff: Id | None = None


class OneAttempt(Arguments):
    attempt: Id


class TextBookingLink(Arguments):
    pass


def codes_can_go(context: ToolContext) -> bool:
    """Given a carrier. It depends on no one number."""
    work, most = context.work, context.business.online_booking.max_codes_per_day
    has_room = text_budgets.has_room(work, context.business, "chatter", number="")
    return has_room and limits.used(work, _ALL_CODES) < most and not account_faults.pause_of(work, "text")


@tool
def send_code(context: ToolContext, arguments: StartOnline) -> OnlineAttempt | Refused:
    """Holds the time and texts a code. Roll back after a refusal."""
    work, wanted, phone = context.work, arguments.wanted, arguments.wanted.customer.phone
    context.diary.begin_write()
    if phone is None or not deliveries.is_in_a_texted_country(context.business, phone):
        return Refused("not_textable")
    if refused := check_services(context, [wanted.service], says_returning=wanted.says_returning):
        return refused
    if refused := check_particulars(context, [wanted.service], wanted.address):
        return refused
    allowances = {
        f"online-codes-from:{arguments.visitor}": CODES_FOR_A_VISITOR,
        f"online-codes-to:{phone}": CODES_FOR_A_NUMBER,
        _ALL_CODES: context.business.online_booking.max_codes_per_day,
    }
    if not all(limits.spend(work, key, most, _DAY) for key, most in allowances.items()):
        return Refused("too_many_codes")
    staff = wanted.staff if arguments.waits else _hold(context, arguments)
    if isinstance(staff, Refused):
        return staff
    attempt = _new_attempt(context, arguments, phone, wanted.model_copy(update={"staff": staff}))
    if phone not in context.business.blocked_numbers:
        outbox.enqueue(work, "text", f"{CODE_NOTICE}:{attempt.id}", {"notice": CODE_NOTICE, "attempt": attempt.id})
    return attempt


def _hold(context: ToolContext, arguments: StartOnline) -> str | Refused:
    """Gives the person whose time is held."""
    work, wanted = context.work, arguments.wanted
    _drop_earlier_holds(context, arguments)
    holding = _as_holder(context, arguments.attempt)
    part = Part(service=wanted.service, staff=(wanted.staff,) if wanted.staff else (), seats=wanted.seats)
    visit = hold_slot(holding, HoldSlot(parts=(part,), start=wanted.start, minutes=CODE_MINUTES))
    if isinstance(visit, Refused):
        return visit
    others = select(func.count()).where(col(OnlineAttempt.id).in_(context.diary.holders()))
    if work.session.exec(others).one() >= HOLDS_AT_ONCE:
        release_hold(holding)  # they can still book, but strangers cannot hold the diary shut
    return visit[0].staff


@tool
def enter_code(context: ToolContext, arguments: EnterCode) -> Booking | Refused | None:
    """Books or waits as a call from that number would. Commit even after a refusal, or wrong codes go uncounted."""
    work = context.work
    context.diary.begin_write()
    attempt = work.session.get(OnlineAttempt, arguments.attempt)
    if attempt and attempt.booking_id:
        return work.session.get_one(Booking, attempt.booking_id)
    if attempt and is_waiting(attempt):
        return None
    if attempt is None or attempt.expires_at <= work.now:
        return Refused("code_expired")
    if not secrets.compare_digest(arguments.code.encode(), attempt.code.encode()):
        attempt.wrong_codes += 1
        if attempt.wrong_codes < TRIES_AT_A_CODE:
            return Refused("wrong_code")
        _end(context, attempt)
        return Refused("code_expired")
    release_hold(_as_holder(context, attempt.id))
    wanted = wanted_in(attempt)
    if arguments.start:
        wanted = wanted.model_copy(update={"start": arguments.start, "staff": arguments.staff})
    proven = replace(VISITOR, phone=attempt.phone, vouched=True)
    if wants_to_wait(attempt):
        return _wait(ToolContext(work, context.business, proven), attempt, wanted)
    return _book(context, proven, attempt, wanted)


@tool
def request_unproven(context: ToolContext, arguments: StartOnline) -> Booking | Refused:
    """For when no code can be texted: it is only a request, which staff approve. Roll back after a refusal."""
    work, phone = context.work, arguments.wanted.customer.phone
    context.diary.begin_write()
    if phone is None:
        return Refused("not_textable")
    if not limits.spend(work, f"online-requests-from:{arguments.visitor}", REQUESTS_FOR_A_VISITOR, _DAY):
        return Refused("too_many_requests")
    wanted = arguments.wanted.model_copy(update={"notes": "Asked for online. No code could be texted to the number."})
    return _book(context, Actor("caller", UNPROVEN), _new_attempt(context, arguments, phone, wanted), wanted)


@tool
def give_up(context: ToolContext, arguments: OneAttempt) -> None:
    """Frees the time and ends the code."""
    context.diary.begin_write()
    if attempt := context.work.session.get(OnlineAttempt, arguments.attempt):
        _end(context, attempt)


def can_text_booking_link(context: ToolContext) -> bool:
    """Given a carrier. Only caller ID is texted, so that nobody can have the link sent to a stranger."""
    work, actor = context.work, context.actor
    if not (context.business.online_booking.enabled and actor.phone and actor.conversation_id) or actor.rehearsal:
        return False
    has_had_enough = limits.used(work, f"online-links-to:{actor.phone}") >= LINKS_FOR_A_NUMBER
    has_had_enough |= not text_budgets.has_room(work, context.business, "chatter", actor.phone)
    return not has_had_enough and deliveries.why_not_textable(work, context.business, actor.phone) is None


@tool
def text_booking_link(context: ToolContext, _arguments: TextBookingLink) -> Refused | None:
    """Only enqueues, and once for a conversation."""
    if not can_text_booking_link(context):
        return Refused("not_textable")
    conversation_id = context.actor.conversation_id
    limits.spend(context.work, f"online-links-to:{context.actor.phone}", LINKS_FOR_A_NUMBER, _DAY)
    payload = {"notice": LINK_NOTICE, "conversation_id": conversation_id}
    outbox.enqueue(context.work, "text", f"{LINK_NOTICE}:{conversation_id}", payload)
    return None


def wanted_in(attempt: OnlineAttempt) -> BookAppointment:
    return BookAppointment.model_validate({k: v for k, v in attempt.wanted.items() if k != _WAITING}, strict=False)


def wants_to_wait(attempt: OnlineAttempt) -> bool:
    return _WAITING in attempt.wanted


def is_waiting(attempt: OnlineAttempt) -> bool:
    return bool(attempt.wanted.get(_WAITING))


def _wait(context: ToolContext, attempt: OnlineAttempt, wanted: BookAppointment) -> Refused | None:
    wall = wanted.start.astimezone(context.business.zone)
    wish = Wish(
        parts=(Part(service=wanted.service, seats=wanted.seats),),
        days=Days.on(wall.date()),
        times=Times.at(wall.time()),
        answers=wanted.answers,
        says_returning=wanted.says_returning,
        dependant=wanted.customer.dependant,
        language=wanted.customer.language,
    )
    if isinstance(joined := join_waitlist(context, JoinWaitlist(customer=wanted.customer, wish=wish)), Refused):
        return joined
    attempt.wanted = attempt.wanted | {_WAITING: True}
    note_free_seats(context)  # some may have come free while they typed
    return None


def _new_attempt(context: ToolContext, arguments: StartOnline, phone: str, wanted: BookAppointment) -> OnlineAttempt:
    attempt = OnlineAttempt(
        id=arguments.attempt,
        phone=phone,
        visitor=arguments.visitor,
        wanted=wanted.model_dump(mode="json", exclude_defaults=True) | ({_WAITING: False} if arguments.waits else {}),
        code=f"{secrets.randbelow(1_000_000):06}",
        expires_at=context.work.now + timedelta(minutes=CODE_MINUTES),
    )
    context.work.session.add(attempt)
    return attempt


def _book(context: ToolContext, actor: Actor, attempt: OnlineAttempt, wanted: BookAppointment) -> Booking | Refused:
    booked = book_appointment(ToolContext(context.work, context.business, actor), wanted)
    if isinstance(booked, Refused):
        return booked
    attempt.booking_id = booked[0].id
    if actor.phone:
        booking_links.link_for(context.work, booked[0].id)  # now, so that the page which shows it need not write
    return booked[0]


def _drop_earlier_holds(context: ToolContext, arguments: StartOnline) -> None:
    """A number has one hold, and someone who went back to correct their number is not blocked by their own."""
    wanted = arguments.wanted
    related = or_(col(OnlineAttempt.phone) == wanted.customer.phone, col(OnlineAttempt.visitor) == arguments.visitor)
    for each in context.work.session.exec(
        select(OnlineAttempt).where(related, OnlineAttempt.expires_at > context.work.now)
    ).all():
        is_a_class = context.business.rules.services[wanted.service].seats  # a household may want several seats
        if each.phone == wanted.customer.phone or (wanted_in(each).start == wanted.start and not is_a_class):
            release_hold(_as_holder(context, each.id))


def _end(context: ToolContext, attempt: OnlineAttempt) -> None:
    attempt.expires_at = min(attempt.expires_at, context.work.now)
    release_hold(_as_holder(context, attempt.id))


def _as_holder(context: ToolContext, attempt_id: str) -> ToolContext:
    return ToolContext(context.work, context.business, replace(VISITOR, conversation_id=attempt_id))
