"""A yes to a read-back: running the proposal, saying what happened, and taking it back."""

from calendar_core.constraints import ANY_DAY, ANY_TIME, Days, Times
from calendar_core.tables import Booking
from receptionist.agent import recalls
from receptionist.agent.repeating import count_dates
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, Done, Finder, FindTask, MoveTask, Search, Task
from receptionist.business.variants import Key
from receptionist.events import Moved
from receptionist.language.meaning import Asked, Details, Meaning
from receptionist.store import customers
from receptionist.store.tables import KeptTime
from receptionist.tools.access import own_bookings
from receptionist.tools.context import Refused
from receptionist.tools.proposals import accept

REQUEST_FOR = {"book": "book", "move": "reschedule", "cancel": "cancel"}


def is_given(scene: Scene, heard: Meaning) -> bool:
    """A yes to the read-back, which asks for no other task, and in which every detail is one that was read."""
    state, task, said = scene.state, scene.state.task, heard.details
    if state.asked != Asked.CONFIRM or heard.answer != "yes" or state.proposal_id is None or task is None:
        return False
    in_keeping = (None, REQUEST_FOR.get(task.kind), "book" if task.kind == "move" else None)
    drops_it = "abandon" in heard.moves and task.kind != "cancel"
    return heard.task in in_keeping and not drops_it and restates_the_proposal(scene, said)


def facts_were_heard(read_back: Reply | None, heard: int | None) -> bool:
    return read_back is not None and (heard is None or heard >= read_back.facts)


def restates_the_proposal(scene: Scene, said: Details) -> bool:
    """Whether every detail in a yes is one that was read back. Any other makes it a correction."""
    read = scene.state.read_back
    if read is None:
        return False
    start, customer = scene.wall(read.start), read.customer
    return (
        start.date() in (said.when.days or ANY_DAY)
        and start.time() in (said.when.times or ANY_TIME)
        and _restates_the_services(read.services, said)
        and said.postcode in (None, scene.state.caller.postcode)
        and _words(said.address or "") <= _words(scene.state.caller.street or "")
        and (said.seats is None or (said.seats == read.seats and "more_seats" not in said.cues))
        and said.staff in (None, *read.staff)
        and not (said.unknown_staff or set(said.not_staff) & set(read.staff))
        and _words(said.name or "", said.for_name or "") <= _words(*read.names)
        and (customer is None or said.for_relation is None or customer.dependant)
        and said.phone in (None, customer and customer.phone)
        and said.email in (None, customer and customer.email)
    )


def _restates_the_services(read: list[str], said: Details) -> bool:
    keys = list(map(Key.of, read))
    named, kinds = {each for key in keys for each in (key.service, *key.add_ons)}, {key[:2] for key in keys}
    other_kinds = {key[:2] for key in map(Key.of, said.variants) if key.service in named} - kinds
    is_all = set(said.services) == named if "only" in said.cues else set(said.services) <= named
    return is_all and not other_kinds and not named & set(said.dropped)


def _words(*names: str) -> set[str]:
    return set(" ".join(names).casefold().split())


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
    start, dates = scene.promised(bookings[0]), count_dates(bookings)
    state.caller.variants = []
    is_request = bookings[0].status == "requested"
    if isinstance(task, BookTask):
        done.kind = "book"
        scene.unlock(bookings)
        recalls.offer_after(scene, bookings)
        key = "all_booked" if task.guests else "booked_for" if task.for_other else "booked"
        scene.say("requested" if is_request else key, name=bookings[0].name.split()[0])
        scene.say("requested_for" if is_request else "now_from" if dates > 1 else "now_at", start=start, count=dates)
    elif isinstance(task, MoveTask) and task.changes_address:
        return _after_a_new_address(scene, task)
    elif isinstance(task, MoveTask):
        moved = next(event for event in scene.tools.work.events if isinstance(event, Moved))
        done.kind, done.old_start, done.old_staff = "move", moved.old_start, moved.old_staff
        scene.say("requested" if is_request else "changed" if task.service else "moved")
        scene.say("requested_for" if is_request else "now_from" if dates > 1 else "now_at", start=start, count=dates)
        if scene.tools.work.session.get(KeptTime, bookings[0].id) and is_request:
            scene.say("earlier_time_kept")
    elif bookings[0].is_live:
        done.seats = (task.seats or 0) if isinstance(task, FindTask) else 0
        scene.say("seats_changed", count=bookings[0].seats)
    else:
        scene.say("cancelled")
    _say_what_follows(scene, bookings[0], is_new=done.kind == "book")
    if done.kind == "cancel" and state.done and set(state.done.booking_ids) <= set(done.booking_ids):
        state.outcome = None  # what this conversation booked or moved is no more
    scene.reach("requested" if is_request else {"book": "booked", "move": "moved", "cancel": "cancelled"}[done.kind])
    scene.wrote = True
    state.mentioned = [each.service for each in bookings] if done.kind == "cancel" and dates == 1 else []  # "rebook it"
    state.done, state.in_mind = done, [] if done.kind == "cancel" or dates > 1 else done.booking_ids
    state.task = task.then if isinstance(task, BookTask) else _after_a_move(scene, task, bookings[0])
    if state.task:
        scene.say("next_one")
    return True


def _after_a_move(scene: Scene, task: Task | None, moved: Booking) -> Task | None:
    """The next of several goes to the same day."""
    if not isinstance(task, MoveTask):
        return None
    if not task.others:
        return BookTask(services=task.also) if task.also else None
    search = Search(days=Days.on(scene.wall(moved.start_at).date()), browse=None if task.same_time else "spread")
    finder = Finder(booking_ids=task.others[0])
    return MoveTask(finder=finder, search=search, same_time=task.same_time, others=task.others[1:], also=task.also)


def _after_a_new_address(scene: Scene, task: MoveTask) -> bool:
    """A new time that was asked for in the same breath is taken up next."""
    scene.say("address_changed")
    scene.reach("moved")
    scene.wrote, scene.state.done, scene.state.in_mind = True, None, task.finder.booking_ids
    task.changes_address = False
    added = BookTask(services=task.also) if task.also else None
    scene.state.task = task if task.search.days or task.search.times else added
    return True


def start_undoing(scene: Scene, done: Done) -> bool:
    """An undo is a change like any other: it is read back, and needs its own yes."""
    bookings = own_bookings(scene.tools, done.booking_ids)
    if isinstance(bookings, Refused):
        return False
    first = bookings[0]
    is_series = count_dates(bookings) > 1
    if is_series and done.kind != "book":
        return False
    finder = (
        Finder(booking_ids=[first.id], scope="all") if is_series else Finder(booking_ids=done.booking_ids, scope="one")
    )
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
        if first.session_id:  # if it is live, only some of its seats were given up
            scene.state.task.seats = first.seats + (done.seats if first.is_live else 0)
    scene.say("already_done")
    return True


def _say_what_follows(scene: Scene, booking: Booking, is_new: bool) -> None:
    customer = customers.customer_of(scene.tools.work, booking)
    phone = customer.phone if customer else None
    will_text = scene.may_promise_a_text(phone)
    if is_new and (scene.business.privacy.discreet or not (will_text and scene.on_call)):
        scene.say("reference", reference=booking.reference)
    if booking.status == "requested":
        scene.say("will_text_decision" if will_text else "team_will_answer")
    elif will_text and scene.channel != "sms":
        scene.say("will_text" if phone == scene.phone else "will_text_on_file")
