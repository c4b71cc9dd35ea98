"""One line and a label for each conversation, made from what was done in it and never from what was claimed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from textwrap import shorten

from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.store.activity import MISSED, TAKEN_BY_STAFF
from receptionist.store.database import UnitOfWork
from receptionist.store.tables import Conversation, EventRecord, InboxItem, TurnRecord
from receptionist.web.pages.rendering import short_when

Label = tuple[str, str]  # its words, and the badge's tone

_BOOKED, _MOVED, _CANCELLED = ("Booked", "good"), ("Moved a booking", "good"), ("Cancelled a booking", "")
_UNDONE, _REQUESTED = ("Booked, then cancelled", ""), ("Made a request", "warning")
_CONFIRMED, _PUT_THROUGH, _ANSWERED = ("Confirmed", "good"), ("Put through", ""), ("Answered", "good")
_OF_ITEMS: dict[str, tuple[str, Label]] = {
    "emergency": ("Reported an emergency: “{}”", ("Emergency", "bad")),
    "urgent": ("Urgent: “{}”", ("Urgent", "bad")),
    "message": ("Left a message: “{}”", ("Left a message", "warning")),
    "running_late": ("Is running late", ("Running late", "warning")),
    "question": ("Got no answer to “{}”", ("Unanswered", "warning")),
    "gave_up": ("{}", ("Gave up", "bad")),
}
_NEVER_ANSWERED: dict[str | None, tuple[str, Label]] = {
    TAKEN_BY_STAFF: ("Staff, or their voicemail, took this call.", ("Taken by staff", "")),
    MISSED: ("Nobody answered.", ("Missed", "bad")),
}
_OF_TOOLS: dict[str, tuple[str, Label]] = {
    "join_waitlist": ("Joined the waitlist", ("Waitlist", "good")),
    "leave_waitlist": ("Left the waitlist", ("Waitlist", "")),
}
_CHANGES = ("Booked", "Moved", "MoveDeclined", "Cancelled", "Acknowledged")
_MOST_PARTS = 3


@dataclass(frozen=True)
class Summary:
    line: str
    labels: list[Label]


def summarise(work: UnitOfWork, business: Business, conversations: Sequence[Conversation]) -> dict[str, Summary]:
    """A few queries serve any number of conversations."""
    run, ids = work.session.exec, [each.id for each in conversations]
    touched = select(EventRecord.booking_id).where(col(EventRecord.conversation_id).in_(ids))
    bookings = run(select(Booking).where(col(Booking.id).in_(touched))).all()
    changes = select(EventRecord).where(col(EventRecord.booking_id).in_(touched), col(EventRecord.kind).in_(_CHANGES))
    diary = _Diary(business, work.now, bookings, run(changes.order_by(col(EventRecord.id))))
    items, turns = defaultdict(list), defaultdict(list)
    for item in run(
        select(InboxItem).where(col(InboxItem.conversation_id).in_(ids)).order_by(col(InboxItem.created_at))
    ):
        items[item.conversation_id].append(item)
    said = select(TurnRecord.conversation_id, TurnRecord.caller_text, TurnRecord.tool_calls)
    for whose, words, calls in run(
        said.where(col(TurnRecord.conversation_id).in_(ids)).order_by(col(TurnRecord.number))
    ):
        turns[whose].append((words, [call["tool"] for call in calls if call["result"] == "ok"]))
    return {each.id: _summary(each, diary, items[each.id], turns[each.id]) for each in conversations}


def _summary(
    conversation: Conversation, diary: "_Diary", items: list[InboxItem], turns: list[tuple[str, list[str]]]
) -> Summary:
    if logged := _NEVER_ANSWERED.get(conversation.outcome):
        return Summary(logged[0], [logged[1]])
    asked_for = {item.booking_id for item in items if item.kind == "request"}
    done: list[tuple[str, Label]] = list(diary.changes_in(conversation.id, asked_for))
    done += [_OF_TOOLS[tool] for _, tools in turns for tool in tools if tool in _OF_TOOLS]
    if conversation.state.get("with_staff"):
        done.append(("Was put through to staff", _PUT_THROUGH))
    for item in items:
        if words := _OF_ITEMS.get(item.kind):
            text = item.text.partition(". ")[0] if item.kind == "gave_up" else item.text
            done.append((words[0].format(_brief(text)), words[1]))
    if not done:
        opening = next((_brief(words) for words, _ in turns if words), "")
        line = f"Said “{opening}” Nothing was changed." if opening else "Nothing was changed."
        label = {"answered": _ANSWERED, "gave_up": ("Gave up", "bad"), "message": ("Left a message", "warning")}
        return Summary(line, [label.get(conversation.outcome or "", ("No outcome", ""))])
    parts = list(dict.fromkeys(words if words.endswith("”") else f"{words.rstrip('.')}." for words, _ in done))
    more = f" And {len(parts) - _MOST_PARTS} more." if len(parts) > _MOST_PARTS else ""
    return Summary(" ".join(parts[:_MOST_PARTS]) + more, list(dict.fromkeys(label for _, label in done)))


def _brief(text: str) -> str:
    return shorten(text, 90, placeholder="…")


class _Diary:
    """Bookings as each conversation left them, whatever has been done to them since."""

    def __init__(
        self, business: Business, now: datetime, bookings: Iterable[Booking], events: Iterable[EventRecord]
    ) -> None:
        self._business, self._now = business, now
        self._bookings = {booking.id: booking for booking in bookings}
        self._of_booking: dict[str | None, list[EventRecord]] = defaultdict(list)
        self._of_conversation: dict[str | None, dict[str, list[EventRecord]]] = defaultdict(dict)
        for event in events:
            if event.booking_id in self._bookings:
                self._of_booking[event.booking_id].append(event)
                self._of_conversation[event.conversation_id].setdefault(event.booking_id, []).append(event)

    def changes_in(self, conversation_id: str, asked_for: set[str | None]) -> Iterable[tuple[str, Label]]:
        """The parts of a visit, or the dates of a series, to which the same was done count as one."""
        its = self._of_conversation[conversation_id]

        def alike(booking_id: str) -> tuple[str, list[str]]:
            booking = self._bookings[booking_id]
            return booking.series_id or booking.visit_id or booking.id, [event.kind for event in its[booking_id]]

        for _, run in groupby(its, alike):
            group = [self._bookings[each] for each in run]
            yield self._describe(group, its[group[0].id], any(each.id in asked_for for each in group))

    def _describe(self, group: list[Booking], events: list[EventRecord], is_request: bool) -> tuple[str, Label]:
        business, first, kinds = self._business, group[0], [event.kind for event in events]
        what = " and ".join(dict.fromkeys(business.service_name(each.service) for each in group))
        dates = len({each.visit_id or each.id for each in group})
        what += f" ({dates} dates)" if dates > 1 else ""
        was, _ = self._place(first, since=events[0].id or 0)
        start, staff = self._place(first, since=(events[-1].id or 0) + 1)
        if kinds[-1] == "Cancelled" and "Booked" in kinds:
            return f"Booked {what}{', moved it' * ('Moved' in kinds)}, then cancelled it", _UNDONE
        if kinds[-1] == "Cancelled":
            return f"Cancelled {what} on {was}", _CANCELLED
        if "Booked" in kinds:
            verb, label = ("Asked for", _REQUESTED) if is_request else ("Booked", _BOOKED)
            return f"{verb} {what} with {staff} on {start}", label
        if "Moved" in kinds:
            verb, label = ("Asked to move", _REQUESTED) if is_request else ("Moved", _MOVED)
            return f"{verb} {what} from {was} to {start}, with {staff}", label
        return f"Confirmed {what} on {start}", _CONFIRMED

    def _place(self, booking: Booking, since: int) -> tuple[str, str]:
        """Its time and staff member just before the event numbered `since`: what the next move found."""
        moves = (
            each.data for each in self._of_booking[booking.id] if "old_start" in each.data and (each.id or 0) >= since
        )
        move = next(moves, None)
        start = datetime.fromisoformat(move["old_start"]) if move else booking.start_at
        staff = move["old_staff"] if move else booking.staff
        return short_when(self._business, start, self._now), self._business.staff_name(staff)
