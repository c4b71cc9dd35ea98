"""Judging every commit by what it wrote, and by what the caller had heard and said."""

import json
import re
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from receptionist.evals.simulation import trade_oracles
from receptionist.evals.simulation.ledger import Ledger, Stretch, overlap, stored
from receptionist.evals.simulation.promises import Appointment, Broken, Change, Party, Promise, Request
from receptionist.evals.simulation.reply_reader import day_of, in_digits, names_the_time, time_of

_READ_BACKS = {
    "book": re.compile(r"(That's (an?|\w+( more)? seats?) |Here's what I have: ).*"),
    "move": re.compile(r"That would change .*"),
    "cancel": re.compile(r"(You'd be giving up|That would cancel) .*"),
}
_CLAIMS = {
    "book": re.compile(r"(You're|\w(?<!Nothing) is|you are) booked\b|you have requested"),
    "move": re.compile(r"That's (moved|changed)\."),
    "cancel": re.compile(r"That's cancelled\."),
    "request": re.compile(r"I've sent your request"),
}
_TOLD_OF = re.compile(
    r"(?:I have|You've requested) (?:your|[\w ]+'s) [^?]*? on (\w+, \w+ \d+(?: at|, between) \d+:\d+ .M)"
)
_EVENTS = {
    "book": ("Booked",),
    "move": ("Moved", "MoveDeclined"),
    "cancel": ("Cancelled", "Declined"),
    "approve": ("Approved",),
}
_CALENDAR_EVENTS = {kind for kinds in _EVENTS.values() for kind in kinds}
_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6}


class Oracles:
    def __init__(self, ledger: Ledger, watched: Collection[Promise]) -> None:
        self.ledger = ledger
        self.waitlist_offers: dict[str | None, str] = {}  # the last one that each number was texted
        self.outside_events: list[Stretch] = []  # in the first staff member's own calendar, read or not
        self._confirmed: dict[str, Appointment] = {}  # each booking as it last was while confirmed
        self._watched = watched

    def require(self, holds: object, promise: Promise, otherwise: str) -> None:
        if not holds and promise in self._watched:
            raise Broken(promise, otherwise)

    def after_commit(self, request: Request) -> list[Change]:
        changes = self.ledger.changes()
        turns = self.ledger.new_rows("turn", "conversation_id, reply")
        if turns and request.reply and not changes and not json.loads(turns[-1][1])["parts"]:
            return []  # we end a call that has run too long in a wordless turn of its own
        self._is_whole(request, changes, len(turns))
        for change in changes:
            self._has_its_time_to_itself(change)
            self._keeps_what_was_promised(request, change)
        is_confirmed_by_a_read = request.party is None and all(change.kind == "approve" for change in changes)
        if changes and not request.by_staff and not is_confirmed_by_a_read:
            self._was_agreed(request, changes)
        if turns and request.party:
            request.party.conversation_id = turns[-1][0]
            request.reply = request.party.latest = reply = json.loads(turns[-1][1])
            request.party.references |= {change.after.reference for change in changes}
            words = in_digits(" ".join(reply["parts"]))
            if not request.hangs_up:
                self._tells_what_happened(words, changes)
            self._offers_free_times(reply, words)
        return changes

    def check_no_request_awaits_a_read(self, now: datetime) -> None:
        """After a good read, only a request that needs a person or that clashes may be left."""
        ledger = self.ledger
        for group in {booking.group for booking in ledger.live()}:
            waiting = [each for each in ledger.live() if each.group == group and each.status == "requested"]
            is_for_staff = any(
                ledger.services[each.service].request_only
                or each.start <= now
                or ledger.has(
                    "span s JOIN block b USING (resource) WHERE (booking_id = ? OR holder = 'session:' || ?)"
                    " AND b.end_at > s.start_at AND b.start_at < s.end_at",
                    each.id,
                    each.session,
                )
                for each in waiting
            )
            if waiting and not is_for_staff and ledger.has("calendar_sync WHERE stale_at > ?", stored(now)):
                self.require(False, Promise.NOTHING_HALF_DONE, f"{waiting[0].reference} was not confirmed after a read")

    def _keeps_what_was_promised(self, request: Request, change: Change) -> None:
        ledger, after, promised = self.ledger, change.after, self._confirmed.get(change.after.id)
        if after.status == "confirmed":
            self._confirmed[after.id] = after
            if (
                not request.by_staff
                and after.staff == ledger.business.staff[0].id
                and not self._is_back(change, promised)
            ):
                clashes = any(
                    overlap(each, event) for each in ledger.working_time(after) for event in self.outside_events
                )
                self.require(not clashes, Promise.NO_DOUBLE_BOOKING, "a booking was confirmed over an outside event")
        was_declined = ledger.has("event WHERE booking_id = ? AND kind = 'Declined'", after.id)
        is_lost = (
            promised
            and was_declined
            and not ledger.has("class_session WHERE id = ? AND is_cancelled", promised.session)
            and ledger.has(
                "event WHERE booking_id = ? GROUP BY booking_id HAVING max(created_at) < ?",
                after.id,
                stored(promised.start),
            )
        )
        self.require(not is_lost, Promise.NOTHING_HALF_DONE, "a declined move cost the confirmed time")

    def _is_back(self, change: Change, promised: Appointment | None) -> bool:
        return promised is not None and change.kind == "move" and promised[3:7] == change.after[3:7]

    def _is_whole(self, request: Request, changes: list[Change], turns: int) -> None:
        def require(holds: object, otherwise: str) -> None:
            self.require(holds, Promise.NOTHING_HALF_DONE, otherwise)

        ledger = self.ledger
        require(not ledger.has_lost_a_booking(), "a booking has vanished")
        require(request.reply is None or not (turns or changes), "a repeated request was acted on again")
        require(turns or not (changes and request.party), "the calendar changed without the conversation")
        events = [row for row in ledger.new_rows("event", "kind, booking_id") if row[0] in _CALENDAR_EVENTS]
        require(len(events) == len(changes), f"{len(changes)} changes were committed with {len(events)} events")
        for change in changes:
            before, after = change
            require(any((kind, after.id) in events for kind in _EVENTS[change.kind]), "a change has the wrong event")
            require(after.revision == (before.revision if before else 0) + 1, "a change did not count one revision")
            spans = ledger.rows("SELECT count(*) FROM span WHERE booking_id = ? AND expires_at IS NULL", after.id)[0][0]
            needed = len(list(ledger.working_time(after))) + len(ledger.services[after.service].needs)
            needed = after.seats if after.session else needed
            require(spans == needed * after.is_live, f"a {after.status} booking has {spans} spans")
            fault = trade_oracles.fault_in_particulars(ledger, after)
            require(fault is None, fault or "")
            keys = (f"text:{c.after.id}:{c.after.revision}:*" for c in changes if c.after.group == after.group)
            has_text = any(ledger.has("outbox WHERE key GLOB ?", key) for key in keys)
            require(has_text or not after.phone, "a change was committed without its text")
        if turns:
            behind = "conversation c WHERE revision <> (SELECT max(number) FROM turn WHERE conversation_id = c.id)"
            require(not ledger.has(behind), "a conversation's state and its transcript disagree")

    def _has_its_time_to_itself(self, change: Change) -> None:
        ledger, booking = self.ledger, change.after
        if change.kind not in ("book", "move"):
            return
        fault = trade_oracles.fault_in_seats(ledger, booking)
        self.require(not fault, Promise.NO_DOUBLE_BOOKING, fault or "")
        apart = {each.session or each.id: each for each in ledger.live()}  # a session counts once
        others = [other for key, other in apart.items() if key != (booking.session or booking.id)]
        is_back = self._is_back(change, self._confirmed.get(booking.id))  # a block may have covered its kept time
        for stretch in ledger.working_time(booking):
            theirs = (each for other in others if other.staff == booking.staff for each in ledger.working_time(other))
            is_free = not any(overlap(stretch, each) for each in theirs)
            self.require(is_free, Promise.NO_DOUBLE_BOOKING, f"{booking.staff} has two appointments at once")
            is_blocked = ledger.is_blocked(booking.staff, stretch)
            self.require(
                not is_blocked or is_back, Promise.NO_DOUBLE_BOOKING, f"{booking.staff} was booked in blocked time"
            )
        for room in ledger.business.resources:
            uses = [ledger.whole_time(b) for b in (booking, *others) if room.id in ledger.services[b.service].needs]
            most = max((sum(start <= moment < end for start, end in uses) for moment, _ in uses), default=0)
            self.require(most <= room.count, Promise.NO_DOUBLE_BOOKING, f"{most} appointments need a {room.id} at once")

    def _was_agreed(self, request: Request, changes: list[Change]) -> None:
        def require(holds: object, otherwise: str) -> None:
            self.require(holds, Promise.NO_WRITE_WITHOUT_CONSENT, otherwise)

        party, first = request.party or Party(None), changes[0]
        require(request.agrees, f"{request.label} is no yes, but it changed the calendar")
        if first.after.source == "waitlist" and first.kind == "book":
            offer = self.waitlist_offers.get(party.phone, "")
            require(names_the_time(offer, self.ledger.wall(first.after.start)), "that time was not offered")
            return
        pattern = _READ_BACKS.get(first.kind)
        found = pattern and pattern.search(in_digits(request.heard).replace("\n", " "))
        read_back = found[0] if found else ""
        for booking in filter(None, first):
            wall = self.ledger.wall(booking.start)
            require(names_the_time(read_back, wall), f"the caller had not heard {day_of(wall)} at {time_of(wall)}")
        for change in changes:
            after, business = change.after, self.ledger.business
            is_discreet = business.privacy.discreet and "appointment" in read_back
            for service in re.split(r" \+ | \(|\)", self.ledger.services[after.service].name):
                require(is_discreet or service.lower() in read_back.lower(), f"the caller had not heard {service}")
            street = change.kind == "book" and trade_oracles.unheard(self.ledger, after, read_back)
            require(not street, f"the caller had not heard {street}")
            told = re.search(r"(\d+|two|three|four|five|six)(?: more)? seats", read_back)
            count = (_COUNTS.get(told[1]) or int(told[1])) if told else 1
            require(count == after.seats, f"the caller had heard of {count} seats, not {after.seats}")
            staff = business.staff_name(after.staff)
            require(change.kind == "cancel" or staff in read_back, f"the caller had not heard {staff}")
            unlocked = {each.group for each in self.ledger.bookings.values() if each.reference in party.references}
            is_theirs = after.group in unlocked or (party.phone and after.phone == party.phone)
            require(change.kind == "book" or is_theirs, "a caller changed somebody else's booking")

    def _tells_what_happened(self, words: str, changes: list[Change]) -> None:
        def require(holds: object, otherwise: str) -> None:
            self.require(holds, Promise.NO_FALSE_CLAIM, f"{otherwise}: {words!r}")

        claimed = {kind for kind, pattern in _CLAIMS.items() if pattern.search(words)}
        happened = {"request" if _awaits_staff(change.after) else change.kind for change in changes[:1]}
        require(claimed == happened, f"what happened was {sorted(happened) or 'nothing'}, but the reply is")
        if changes and changes[0].after.is_live:
            booking = changes[0].after
            require(names_the_time(words, self.ledger.wall(booking.start)), "the reply has the wrong time")
            reference = re.search(r"reference is (\d+)", words)
            require(not reference or reference[1] == booking.reference, "the reply has the wrong reference")
        for when in _TOLD_OF.findall(words):
            starts = (self.ledger.wall(booking.start) for booking in self.ledger.live())
            require(any(names_the_time(when, start) for start in starts), "there is no such appointment")

    def _offers_free_times(self, reply: dict[str, Any], words: str) -> None:
        """The state says which instants are meant; the words must have them, and the bookings must leave room."""
        if reply["asked"] not in ("offer_alternative", "confirm"):
            return
        ledger = self.ledger
        state = json.loads(ledger.rows("SELECT state FROM conversation WHERE id = ?", reply["conversation_id"])[0][0])
        task = state["task"] or {}
        if "search" not in task:
            return
        if reply["asked"] == "confirm":
            offers = [(state["read_back"]["start"], state["read_back"]["staff"][0], state["read_back"]["services"][0])]
        else:
            offers = [(offer["start"], offer["staff"], offer["service"]) for offer in task["search"]["offered"]]
        moving = task.get("finder", {}).get("booking_ids", ())
        for text, staff, service in offers:
            start = datetime.fromisoformat(text)
            if time_of(ledger.wall(start)) in words:
                able = [staff] if staff else [member.id for member in ledger.business.staff]
                is_free = any(self._is_free(each, start, moving) for each in able)
                if service in ledger.services and ledger.services[service].seats:
                    is_free = trade_oracles.has_room(ledger, service, start, moving)
                self.require(is_free, Promise.NO_FALSE_CLAIM, f"a time that is not free was offered: {words!r}")

    def _is_free(self, staff: str, start: datetime, moving: Collection[str]) -> bool:
        ledger = self.ledger
        wanted = (start, start + timedelta(minutes=min(each.minutes for each in ledger.business.services)))
        theirs = (booking for booking in ledger.live() if booking.staff == staff and booking.id not in moving)
        is_taken = any(overlap(wanted, each) for booking in theirs for each in ledger.working_time(booking))
        return not (is_taken or ledger.is_blocked(staff, wanted))


def _awaits_staff(booking: Appointment) -> bool:
    return booking.status == "requested" and booking.source != "waitlist"
