"""One turn in the making: what the agent knows, and what it has said so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from calendar_core.slots import Slot
from calendar_core.tables import Booking
from receptionist.agent.reply import Phrase, Plain, Reply, phrase
from receptionist.agent.state import Option, State
from receptionist.business import Business
from receptionist.language.meaning import Asked
from receptionist.language.phrasing import Words, with_window, words_of
from receptionist.store.name_search import fold
from receptionist.store.tables import InboxItem
from receptionist.tools import deliveries, inbox
from receptionist.tools.availability import release_hold
from receptionist.tools.context import ToolContext

_YES_NO = {"1": Option(answer="yes"), "2": Option(answer="no")}
# A later outcome replaces an earlier one only if it stands further along.
_OUTCOMES = ("gave_up", "answered", "message", "transferred", "cancelled", "moved", "requested", "booked")


@dataclass
class Scene:
    tools: ToolContext
    state: State
    channel: str
    texts_are_sent: bool
    phrases: list[Phrase] = field(default_factory=list)
    wrote: bool = False
    parts_heard: int | None = None  # of the last reply, as in `inputs`

    @property
    def business(self) -> Business:
        """As it is told to this caller. What is done, is done with `tools.business`."""
        return self.tools.business.speaking(self.state.language)

    @property
    def words(self) -> Words:
        return words_of(self.business)

    @property
    def on_call(self) -> bool:
        return self.channel == "voice"

    @property
    def today(self) -> date:
        return self.business.rules.local_date(self.tools.work.now)

    @property
    def phone(self) -> str | None:
        """The number to reach the caller on: one that they gave, or else their caller ID."""
        return self.state.caller.phone or self.tools.actor.phone

    @property
    def retrying(self) -> bool:
        return self.state.failures > 0

    def wall(self, instant: datetime) -> datetime:
        return instant.astimezone(self.business.zone)

    def promised(self, place: Slot | Booking) -> datetime | str:
        """Its start or, for a job at the customer's address, the window in which to expect us."""
        if isinstance(place, Booking):
            return with_window(self.wall(place.start_at), place.window_minutes)
        service = self.business.service(place.service)
        return with_window(self.wall(place.start), service.arrival_window_minutes if service else 0)

    def say(self, key: str, /, **values: Plain | Phrase | list[str] | list[Phrase]) -> None:
        self.phrases.append(phrase(key, **values))

    def last_said(self, *keys: str) -> bool:
        last = self.state.last_reply
        return last is not None and any(each.key in keys for each in last.phrases)

    def ask(self, asked: Asked, key: str | None, *, keypad_digits: int = 1, patient: bool = False) -> Reply:
        self.state.menu = {}
        if key:
            self.say(key)
        return Reply(phrases=self.phrases, asked=asked, keypad_digits=keypad_digits, patient=patient)

    def ask_yes_no(self, asked: Asked, key: str | None) -> Reply:
        if key:
            self.say(key)
        reply = self.ask(asked, "press_yes_no" if self.state.keypad else None)
        self.state.menu = dict(_YES_NO)
        return reply

    def ask_menu(self, asked: Asked, choices: Sequence[tuple[Phrase, Option]], more: bool = False) -> Reply:
        keyed = {str(index + 1): choice for index, choice in enumerate(choices)}
        if more:
            keyed["9"] = (phrase("label_more"), Option(cue="other_options"))
        if asked in (Asked.OPEN, Asked.ANYTHING_ELSE):
            keyed["0"] = (phrase("label_person"), Option(intent="human"))
        for key, (label, _) in keyed.items():
            self.say("press", label=label, key=key)
        reply = self.ask(asked, None)
        self.state.menu = {key: option for key, (_, option) in keyed.items()}
        return reply

    def list_options(self, labels: Sequence[Phrase]) -> None:
        """Each is its own phrase, so that it is known which ones a caller heard."""
        for index, label in enumerate(labels):
            place = "first" if index == 0 else "last" if index == len(labels) - 1 else "middle"
            self.say(f"offer_{place}", slot=label, key=index + 1)

    def end(self, key: str) -> Reply:
        self.drop_task()
        self.say(key)
        return Reply(phrases=self.phrases, asked=Asked.ANYTHING_ELSE, follow="hang_up")

    def drop_task(self) -> None:
        if self.state.task is not None:
            release_hold(self.tools)
        self.state.task, self.state.proposal_id = None, None

    def reach(self, outcome: str) -> None:
        self.state.outcome = max(outcome, self.state.outcome or outcome, key=_OUTCOMES.index)

    def unlock(self, bookings: Sequence[Booking]) -> None:
        caller = self.state.caller
        caller.unlocked = sorted({*caller.unlocked, *(booking.id for booking in bookings)})
        self.tools.actor = replace(self.tools.actor, unlocked=frozenset(caller.unlocked))

    def leave_note(self, kind: inbox.Kind, text: str, booking_id: str | None = None, urgent: bool = False) -> InboxItem:
        caller = self.state.caller
        self.state.notes_left += 1
        note = inbox.LeaveForStaff(
            kind=kind,
            text=text[: inbox.LONGEST_TEXT],
            name=caller.name,
            phone=self.phone,
            email=caller.email,
            booking_id=booking_id,
            urgent=urgent,
        )
        item = inbox.leave_for_staff(self.tools, note)
        self.state.last_note = item.id
        return item

    def can_text(self, phone: str | None) -> bool:
        if phone is None or not self.texts_are_sent or self.tools.actor.rehearsal:
            return False
        return deliveries.why_not_textable(self.tools.work, self.business, phone) is None

    def may_promise_a_text(self, phone: str | None) -> bool:
        """Not while a cap is reached, or sending is paused."""
        return bool(phone and self.can_text(phone) and deliveries.would_go_now(self.tools.work, self.business, phone))

    def service_name(self, service_id: str) -> str:
        return self.words.phrasing.in_mid_sentence(self.business.service_name(service_id))

    def booked_as(self, service_id: str) -> str:
        """A discreet business does not write down what somebody's appointment is for."""
        return self.words("an_appointment") if self._names_no_service else self.service_name(service_id)

    @property
    def _names_no_service(self) -> bool:
        return self.business.privacy.discreet and self.channel == "sms"

    def describe(self, visit: Sequence[Booking]) -> Phrase:
        """ "your haircut", or "Leo's haircut"."""
        services = list(dict.fromkeys(self.booked_as(booking.service) for booking in visit))
        names = list(dict.fromkeys(booking.name for booking in visit))
        caller, unnamed = fold(self.state.caller.name or ""), "_unnamed" * self._names_no_service
        is_theirs = len(names) == 1 and caller and fold(names[0]).split()[0] == caller.split()[0]
        if len(visit) == 1 and visit[0].seats > 1:
            key = "your_seats" if is_theirs else "their_seats"
            return phrase(key, count=visit[0].seats, service=services[0], name=names[0])
        if is_theirs:
            return phrase(f"yours{unnamed}", services=services)
        return phrase(f"theirs{unnamed}", name=names, services=services)

    def staff_names(self, staff_ids: Sequence[str]) -> list[str]:
        return [self.business.staff_name(staff) for staff in dict.fromkeys(staff_ids)]
