"""Everyone but the callers: staff, the outbox worker, and the carrier's reports."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from calendar_core.tables import new_id
from receptionist.evals.simulation.callers import PEOPLE
from receptionist.evals.simulation.channels import TextLine
from receptionist.evals.simulation.ledger import instant, stored
from receptionist.evals.simulation.promises import Party, Promise, Request
from receptionist.evals.simulation.providers import Sent
from receptionist.evals.simulation.stage import Process
from receptionist.evals.simulation.trade_oracles import ADDRESSES
from receptionist.evals.simulation.world import Actor, World
from receptionist.jobs.calendars.refreshing import Refresh
from receptionist.outside_calendars.interface import OutsideEvent
from receptionist.tools import blocks, bookings, classes, context, deliveries, reminders, requests
from receptionist.tools.customers import CustomerDetails

_STAFF = context.Actor("staff", "api")
_DUE = "outbox WHERE state = 'pending' AND due_at <= ?1 AND coalesce(lease_until, '') <= ?1"
_LONGEST_RECOVERY = timedelta(hours=24)  # the outbox's twelve tries, and a night of quiet hours in the midst of them


def staff_member(world: World) -> Actor:
    """Does one thing, by choice to a booking that a caller is in the middle of changing."""
    tool, arguments = _staff_action(world)
    yield

    def act(_: Process) -> object:
        with world.stage.core.database.write() as work:
            result = tool(context.ToolContext(work, world.business, _STAFF), arguments)
            work.commit()
            return result

    world.note(f"staff: {tool.__name__} {arguments.model_dump_json(exclude_defaults=True)}")
    world.counts["staff actions"] += 1
    world.attempt(Request("staff", by_staff=True), act)


def _staff_action(world: World) -> tuple[Callable[[context.ToolContext, Any], Any], context.Arguments]:
    pick, business, live = world.random.choice, world.business, world.ledger.live()
    start = business.rules.instant(pick(world.busy_days), 30 * pick((18, 19, 20, 21, 22, 28, 29, 30, 31, 32)))
    if (seated := [each.session for each in live if each.session]) and world.chance(0.4):
        if world.chance(0.25):
            return classes.cancel_session, classes.CancelSession(session_id=pick(seated))
        change = pick(({"start": start}, {"staff": pick(business.staff).id}))
        return classes.change_session, classes.ChangeSession.model_validate({"session_id": pick(seated), **change})
    action = pick(("book", "book", "move", "move", "cancel", "block")) if live else "book"
    if action == "book":
        person = pick(PEOPLE)
        customer = CustomerDetails(name=person.name, phone=person.phone)
        service = pick([each for each in business.with_variants() if not each.lead_only][:3]).id
        address = pick((*ADDRESSES, None)) if business.takes_addresses else None
        return bookings.book_appointment, bookings.BookAppointment(
            service=service, start=start, customer=customer, address=address
        )
    if action == "block":
        end = start + timedelta(minutes=pick((30, 60)))
        staff = (pick(business.staff).id,)
        return blocks.block_time, blocks.BlockTime(resources=staff, start=start, end=end, cover_bookings=True)
    open_proposals = str(world.ledger.rows("SELECT revisions FROM proposal WHERE settled_at IS NULL"))
    booking = pick([each for each in live if each.id in open_proposals] or live[-3:])
    if booking.status == "requested":
        return requests.decide_request, requests.DecideRequest(booking_id=booking.id, approved=world.chance(0.7))
    if action == "move":
        return bookings.reschedule_booking, bookings.RescheduleBooking(booking_id=booking.id, start=start)
    return bookings.cancel_booking, bookings.CancelBooking(booking_id=booking.id)


def read_calendar(world: World) -> None:
    """One good read of the first staff member's outside calendar, through the product's own refresh."""
    stage, (calendar_id,) = world.stage, world.business.outside_calendars
    events = [OutsideEvent(start=start, end=end) for start, end in world.oracles.outside_events]

    def read(_: Process) -> bool:
        refresh = Refresh(stage.core.database, world.business, stage.settings, calendar_id, new_id())
        refresh.run(lambda _: events, even_if_not_due=True)
        return True

    world.note("the outside calendar is read")
    while not world.attempt(Request("a calendar's read"), read):
        pass


def late_calendar_read(world: World) -> Actor:
    for _ in range(world.random.randrange(10, 60)):
        yield
    read_calendar(world)


def worker(world: World) -> Actor:
    """Polls that could find nothing are left out."""
    while True:
        if world.ledger.has(_DUE, stored(world.now)):
            _run_one(world)
        if world.carrier.unreported:
            world.actors.append(_report(world, world.carrier.unreported.pop()))
        yield


def _run_one(world: World) -> bool:
    before = len(world.carrier.sent)
    ran = world.attempt(Request("the worker"), lambda _: world.stage.core.worker.run_one())
    for text in world.carrier.sent[before:]:
        world.note(f"text to {text.to}: {text.body!r}")
        if text.about:
            world.actors.append(handset(world, text))
    return ran is not False


def _report(world: World, text: Sent) -> Actor:
    """Status callbacks, in any order. Each is repeated until it has been taken."""
    code = world.random.choice((30003, 30005)) if world.fault("text undelivered", 0.15) else None
    reports = [("undelivered" if code else "delivered", code), ("sent", None)][: world.random.randint(1, 2)]

    def post(status: str, error: int | None, _: Process) -> bool:
        with world.stage.core.database.write() as work:
            deliveries.note_status(work, text.callback_key, status, error, text.id)
            work.commit()
        return True

    for status, error in world.random.sample(reports, len(reports)):
        if error:
            world.carrier.lose(text)
        world.note(f"the carrier reports {status} for {text.body[:60]!r}")
        while not world.attempt(Request("a status callback"), partial(post, status, error)):
            pass
        yield


def settle_the_outbox(world: World) -> None:
    """With everybody gone, time runs on until all that was due has been dealt with."""
    closing_time = world.now
    world.carrier.unreported.clear()
    while (due := _next_try(world, closing_time)) and due < closing_time + _LONGEST_RECOVERY:
        world.clock.now = max(due, world.now)
        if not _run_one(world):
            world.clock.advance(minutes=10)  # it waits behind another row
    world.oracles.require(due is None, Promise.NO_TEXT_LOST, "a row of the outbox is stuck")
    errors = world.ledger.rows("SELECT detail FROM attempt WHERE detail GLOB 'Internal*' AND detail NOT GLOB '*Disk*'")
    world.oracles.require(not errors, Promise.NO_TEXT_LOST, f"a handler of the outbox failed: {errors}")
    lost = world.ledger.has("outbox WHERE state = 'dead' AND last_error GLOB '*401*'")
    world.oracles.require(not lost, Promise.NO_TEXT_LOST, "a text died of a fault of the account")
    world.oracles.check_no_request_awaits_a_read(world.now)
    world.carrier.check_nothing_is_owed(world.now)


def _next_try(world: World, closing_time: datetime) -> datetime | None:
    (due,) = world.ledger.rows(
        "SELECT min(max(due_at, coalesce(lease_until, ''))) FROM outbox o WHERE state = 'pending'"
        " AND (due_at <= ?1 OR attempts > 0 OR lane IS NOT NULL OR last_error GLOB '*paused*') AND kind <> 'urgent'"
        " AND (due_at <= ?1 OR coalesce(last_error, '') NOT IN (?2, ?3))"
        " AND NOT EXISTS (SELECT 1 FROM outbox WHERE lane = o.lane AND id < o.id AND state = 'pending')",
        stored(closing_time),
        requests.WAITS_FOR_A_READ,  # these two wait for staff, who have been told
        reminders.DISPLACED,
    )[0]
    return instant(due) if due else None


_POLITE_STOPS = ("STOP thanks", "opt out", "Please stop texting me reminders", "no more texts please")


def handset(world: World, text: Sent) -> Actor:
    yield
    if text.to in world.talking or text.to in world.carrier.asked_to_stop:
        return
    world.talking.add(text.to)
    line = TextLine(world, Party(text.to), f"handset-{text.id[-4:]}")
    has_reacted = line.maybe_send_noise(text.body, 0.5 if "Reply 1 to confirm" in text.body else 0.08)
    if has_reacted and _has_only_a_reminder_open(world, text):
        yield
        if _has_only_a_reminder_open(world, text):
            world.counts["confirmed after a reaction"] += 1
            line.post_text("1")  # it agrees to no change, so any change breaks a promise
    elif world.fault("polite opt-out", 0.02):
        _ask_to_stop(world, line)
    world.talking.remove(text.to)


def _has_only_a_reminder_open(world: World, text: Sent) -> bool:
    kinds = world.ledger.rows("SELECT kind FROM openquestion WHERE phone = ?", text.to)
    return kinds == [("reminder",)] and not world.ledger.has(
        "conversation WHERE channel = 'sms' AND phone = ?", text.to
    )


def _ask_to_stop(world: World, line: TextLine) -> None:
    """They try again for as long as they get an apology."""
    phone, is_plain = line.party.phone or "", world.chance(0.7)

    def insist(body: str) -> str:
        while (words := line.post_text(body)) is None:
            pass
        return words

    words = insist(world.random.choice(_POLITE_STOPS) if is_plain else "too many texts")
    world.carrier.asked_to_stop.add(phone)
    world.last_reply_texted.pop(phone, None)
    if "should we stop" in words:
        world.oracles.require(not is_plain, Promise.NO_WRITE_WITHOUT_CONSENT, "a plain request to stop was questioned")
        if world.chance(0.5):
            insist("STOP")
        else:
            world.carrier.asked_to_stop.remove(phone)
            insist("START")
