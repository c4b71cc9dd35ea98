"""A yes to a read-back: running the proposal, saying what happened, and taking it back."""

from datetime import datetime

from calendar_core.constraints import Days, Times
from calendar_core.tables import Booking
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, Done, Finder, FindTask, MoveTask, Search
from receptionist.events import Moved
from receptionist.language.meaning import Understanding
from receptionist.store import people
from receptionist.store.tables import Proposal
from receptionist.tools.access import own_bookings
from receptionist.tools.context import Refused
from receptionist.tools.proposals import accept


def facts_were_heard(read_back: Reply | None, heard: int | None) -> bool:
    return read_back is not None and (heard is None or heard >= read_back.facts)


def restates_the_proposal(scene: Scene, said: Understanding) -> bool:
    """Whether every detail in a yes is one that was read back. Any other makes it a correction."""
    proposal = scene.tools.work.session.get(Proposal, scene.state.proposal_id)
    if proposal is None:
        return False
    arguments = proposal.arguments
    changed = [scene.tools.work.session.get_one(Booking, booking_id) for booking_id in proposal.revisions]
    parts = [arguments, *arguments["then"]] if "then" in arguments else []
    start = scene.wall(datetime.fromisoformat(arguments["start"]) if "start" in arguments else changed[0].start_at)
    services = {part["service"] for part in parts} | {booking.service for booking in changed}
    staff = {part["staff"] for part in parts} or set(arguments.get("staff") or (booking.staff for booking in changed))
    customer = arguments.get("customer", {})
    names = " ".join([customer.get("name", ""), *(booking.name for booking in changed)]).casefold().split()
    return (
        (said.when.days is None or start.date() in said.when.days)
        and (said.when.times is None or start.time() in said.when.times)
        and set(said.services) <= services
        and said.staff in (None, *staff)
        and not (said.unknown_staff or staff & set(said.not_staff))
        and set(f"{said.name or ''} {said.for_name or ''}".casefold().split()) <= set(names)
        and (said.for_relation is None or customer.get("dependant", True))
        and said.phone in (None, customer.get("phone"))
        and said.email in (None, customer.get("email"))
    )


def carry_out(scene: Scene) -> bool:
    """Whether the change was made. If not, the task is still there to be taken up again."""
    state, task = scene.state, scene.state.task
    proposal_id, state.proposal_id = state.proposal_id, None
    result = accept(scene.tools, proposal_id) if proposal_id else Refused("out_of_date")
    if isinstance(result, Refused):
        if result.reason == "out_of_date":
            scene.say("changed_meanwhile")
        return False
    bookings: list[Booking] = result
    done = Done(kind="cancel", booking_ids=[booking.id for booking in bookings], turn=state.turns)
    if isinstance(task, BookTask):
        done.kind = "book"
        scene.unlock(bookings)
        scene.say("booked_for" if task.for_other else "booked", name=bookings[0].name.split()[0])
        scene.say("now_at", start=scene.wall(bookings[0].start_at))
    elif isinstance(task, MoveTask):
        moved = next(event for event in scene.tools.work.events if isinstance(event, Moved))
        done.kind, done.old_start, done.old_staff = "move", moved.old_start, moved.old_staff
        scene.say("moved")
        scene.say("now_at", start=scene.wall(bookings[0].start_at))
    else:
        scene.say("cancelled")
    _say_what_follows(scene, bookings[0], is_new=done.kind == "book")
    scene.reach({"book": "booked", "move": "moved", "cancel": "cancelled"}[done.kind])
    scene.wrote = True
    state.done, state.in_mind = done, [] if done.kind == "cancel" else done.booking_ids
    state.task = task.then if isinstance(task, BookTask) else None
    if state.task:
        scene.say("next_one")
    return True


def start_undoing(scene: Scene, done: Done) -> bool:
    """An undo is a change like any other: it is read back, and needs its own yes."""
    bookings = own_bookings(scene.tools, done.booking_ids)
    if isinstance(bookings, Refused):
        return False
    finder, first = Finder(booking_ids=done.booking_ids), bookings[0]
    start = scene.wall(done.old_start or first.start_at)
    search = Search(days=Days.on(start.date()), times=Times.at(start.time()), staff=done.old_staff or first.staff)
    if done.kind == "book":
        scene.state.task = FindTask(kind="cancel", finder=finder)
    elif done.kind == "move":
        scene.state.task = MoveTask(finder=finder, search=search)
    else:
        other = first.name if first.name != scene.state.caller.name else None
        services = [booking.service for booking in bookings]
        scene.state.task = BookTask(services=services, search=search, for_name=other, for_other=other is not None)
    scene.say("already_done")
    return True


def _say_what_follows(scene: Scene, booking: Booking, is_new: bool) -> None:
    customer = people.customer_of(scene.tools.work, booking)
    phone = customer.phone if customer else None
    will_text = scene.can_text(phone)
    if is_new and not (will_text and scene.on_call):
        scene.say("reference", reference=booking.reference)
    if will_text and scene.channel != "sms":
        scene.say("will_text" if phone == scene.phone else "will_text_on_file")
