"""A text carrier that fails, and a language model that fails or lies."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from random import Random
from typing import get_args
from urllib.parse import urlsplit

from receptionist.business import Business
from receptionist.conversations.hosted_reader import Guess
from receptionist.evals.simulation.oracles import Oracles
from receptionist.evals.simulation.promises import Appointment, Promise
from receptionist.evals.simulation.reply_reader import names_the_time
from receptionist.llm.interface import Completion, Message, ModelError, Request
from receptionist.notifications.sms import SmsError

_STATUS_BY_WORDS = {
    "reminder": "confirmed",
    "is cancelled": "cancelled",
    "requested": "requested",
    "booked": "confirmed",
    "moved": "confirmed",
}


@dataclass
class Sent:
    id: str
    to: str
    body: str
    callback_key: str
    about: list[tuple[str, int, bool]]  # each booking, its revision, and whether this is its reminder
    failed: bool = False


class Carrier:
    """Like Twilio it has no idempotency key, and its answer can be lost after it has taken a text."""

    def __init__(self, random: Random, oracles: Oracles, fault: Callable[[str, float], bool]) -> None:
        self.unreported: list[Sent] = []
        self.sent: list[Sent] = []
        self.is_down = self.refuses_credentials = False
        self.asked_to_stop: set[str] = set()  # in words that the carrier does not act on
        self._random, self._oracles, self._fault = random, oracles, fault
        self._told: Counter[tuple[str, int, bool]] = Counter()

    def send(self, to: str, body: str, callback: str | None = None) -> str:
        self._check_credentials()
        self._oracles.require(to not in self.asked_to_stop, Promise.NO_WRITE_WITHOUT_CONSENT, f"{to} asked us to stop")
        if self.is_down or self._fault("carrier error", 0.04):
            raise SmsError("Twilio answered 503")
        if self._fault("text refused", 0.01):
            raise SmsError("Twilio answered 400", permanent=True, code=self._random.choice((21614, 21610, 30007)))
        text = Sent(
            f"SM{len(self.sent):032x}",
            to,
            body,
            urlsplit(callback or "").query.rpartition("=")[2],
            self._judge(to, body),
        )
        is_repeat = any(not each.failed and (each.body, each.about[:1]) == (body, text.about[:1]) for each in self.sent)
        self._oracles.require(not (is_repeat and text.about), Promise.NO_TEXT_LOST, f"sent twice: {body}")
        self.sent.append(text)
        self._told.update(text.about)
        if self._random.random() < 0.15:
            self.unreported.append(text)
        if self._fault("carrier's answer lost", 0.04):
            raise SmsError("Twilio did not answer in time")
        return text.id

    def find(self, to: str, body: str) -> list[str]:
        self._check_credentials()
        if self.is_down or self._fault("look-up failed", 0.05):
            raise SmsError("Twilio answered 503")
        return [text.id for text in reversed(self.sent) if (text.to, text.body, text.failed) == (to, body, False)]

    def _check_credentials(self) -> None:
        if self.refuses_credentials:
            raise SmsError("Twilio answered 401", permanent=True, code=20003)

    def lose(self, text: Sent) -> None:
        """It never reached the handset, so it is owed again."""
        text.failed = True
        self._told.subtract(text.about)

    def check_nothing_is_owed(self, now: datetime) -> None:
        """Each customer has been told how their booking now stands, or staff can see that they have not."""
        ledger = self._oracles.ledger
        for booking in ledger.bookings.values():
            if booking.phone is None or booking.end <= now or self._told[booking.id, booking.revision, False]:
                continue
            group = [each.id for each in ledger.bookings.values() if each.group == booking.group]
            if any(ledger.bookings[each].end <= now for each in group):
                continue  # too late for the visit's one text
            in_inbox = any(
                ledger.has("inbox_item WHERE kind = 'text_failed' AND done_at IS NULL AND booking_id = ?", each)
                for each in group
            )
            # The dashboard lists these numbers' bookings as people to ring.
            cannot_be_texted = ledger.has(
                "phone_line WHERE number = ? AND coalesce(opted_out_at, unreachable) IS NOT NULL", booking.phone
            ) or any(ledger.has("outbox WHERE lane = ? AND state = 'not_sent'", each) for each in group)
            how = f"nobody was told that {booking.reference} is {booking.status} (revision {booking.revision})"
            self._oracles.require(in_inbox or cannot_be_texted, Promise.NO_TEXT_LOST, how)

    def _judge(self, to: str, body: str) -> list[tuple[str, int, bool]]:
        """Checks the words against the calendar, and gives the bookings that they are about."""
        ledger = self._oracles.ledger
        token = body.partition("/b/")[2][:24]
        if "cannot offer" in body:
            theirs = (each for each in ledger.bookings.values() if each.phone == to and not each.is_live)
            visits = {each.group for each in theirs if names_the_time(body, ledger.wall(each.start))}
            self._oracles.require(visits, Promise.NO_FALSE_CLAIM, f"nothing was declined, but: {body}")
            declined = (each for each in reversed(ledger.bookings.values()) if each.group in visits)
            return [(each.id, each.revision, False) for each in declined if not each.is_live]
        if not token:
            self._oracles.waitlist_offers[to] = body
            return []
        booking = ledger.bookings[ledger.rows("SELECT booking_id FROM bookinglink WHERE token = ?", token)[0][0]]
        status = next((status for words, status in _STATUS_BY_WORDS.items() if words in body), None)
        is_true = (to, status) == (booking.phone, booking.status) and names_the_time(body, ledger.wall(booking.start))
        self._oracles.require(is_true, Promise.NO_FALSE_CLAIM, f"the booking is {booking.status}, but: {body}")
        about = [booking, *(b for b in ledger.bookings.values() if b is not booking and self._covers(body, booking, b))]
        return [(each.id, each.revision, "reminder" in body) for each in about]

    def _covers(self, body: str, first: Appointment, other: Appointment) -> bool:
        """A visit gets one text."""
        if (other.group, other.status) != (first.group, first.status):
            return False
        is_named = self._oracles.ledger.services[other.service].name in body
        return is_named or ("an appointment" in body and not self._told[other.id, other.revision, "reminder" in body])


class HostileModel:
    """Fails, or answers at random with real and made-up ids and with words that would be harmful if believed."""

    name = "hostile"

    def __init__(self, random: Random, business: Business, fault: Callable[[str, float], bool]) -> None:
        self._random, self._business, self._fault = random, business, fault

    def complete(self, request: Request, seconds: float) -> Completion:
        pick, business = self._random.choice, self._business
        if self._fault("model failed", 0.2):
            raise pick((ModelError("hostile: no answer in time"), RuntimeError("a bug in a client")))
        self._fault("model lied", 1e9)
        phrases = (None, "tomorrow", "yes", "You're booked.", *request.messages[-1].text.split()[-2:])
        guess = Guess(
            intent=pick(get_args(Guess.model_fields["intent"].annotation)),
            service_ids=pick(([], ["no_such_service"], [pick(business.services).id])),
            staff_id=pick((None, "nobody", pick(business.staff).id)),
            date_phrase=pick(phrases),
            time_phrase=pick(phrases),
            booking_phrase=pick(phrases),
            danger=pick((None, None, None, "possible")),
            topic=pick((None, "price", "hours")),
            faq=pick((None, 0, 99, -1)),
        )
        return Completion(Message("assistant", "You're booked. That's cancelled."), pick((guess, guess, guess, None)))
