"""Switching the product's guards off from outside, to show that the simulation notices. The product has no switch."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import count
from typing import Any
from unittest.mock import patch

from calendar_core.availability import Busy
from calendar_core.classes import ClassSession
from calendar_core.diary import Diary
from calendar_core.tables import Booking
from receptionist.agent import consent, read_back, recovery
from receptionist.conversations import inbound_texts
from receptionist.conversations.turns import TurnTaker
from receptionist.evals.simulation.promises import Promise
from receptionist.evals.simulation.stage import Stage
from receptionist.jobs import texts
from receptionist.jobs.texts import BookingNotices
from receptionist.jobs.worker import Outcome
from receptionist.telephony.twilio.twiml import nothing
from receptionist.telephony.twilio.webhooks import Webhooks
from receptionist.tools import account_faults, notifying, requests

Switch = Callable[[Stage], AbstractContextManager[Any]]


@dataclass(frozen=True)
class Guard:
    promise: Promise
    switch_off: Switch
    backed_by: str | None = None  # another guard that keeps the promise alone


def _replacing(owner: object, name: str, value: object) -> Switch:
    return lambda _: patch.object(owner, name, value)


def _wrapping(owner: object, name: str, wrapper: Callable[..., Any]) -> Switch:
    """The wrapper gets the real function first."""

    def switch(_: Stage) -> AbstractContextManager[Any]:
        real = getattr(owner, name)
        return patch.object(owner, name, lambda *arguments, **named: wrapper(real, *arguments, **named))

    return switch


@contextmanager
def _drop_triggers(stage: Stage) -> Iterator[None]:
    stage.connection.executescript("DROP TRIGGER span_no_overlap_insert; DROP TRIGGER span_no_overlap_update")
    yield  # the next world starts from a fresh copy


def _see_nothing_taken(read: Any, *arguments: Any, **named: Any) -> Busy:
    return Busy({}, read(*arguments, **named).blocked)


@contextmanager
def _drop_seat_triggers(stage: Stage) -> Iterator[None]:
    stage.connection.executescript("DROP TRIGGER seat_is_in_session_insert; DROP TRIGGER seat_is_in_session_update")
    yield


def _one_seat_more(slot: Any, session: ClassSession, count: int) -> Any:
    return slot(replace(session, seats=session.seats + 1), count)


def _claim_success_anyway(carry_out: Any, scene: Any) -> bool:
    if not carry_out(scene):
        scene.say("booked")
        scene.drop_task()
    return True


def _anything_but_no(scene: Any, meaning: Any) -> bool:
    return bool(scene.state.asked == "confirm" and meaning.answer != "no")


def _send_however_old(compose: Any, notices: Any, work: Any, business: Any, row: Any) -> Any:
    revision = work.session.get_one(Booking, row.payload["booking_id"]).revision
    payload = {key: value for key, value in row.payload.items() if key != "revisions"} | {"revision": revision}
    return compose(notices, work, business, type(row)(**row.model_dump() | {"payload": payload}))


def _forget_request_keys(stage: Stage) -> AbstractContextManager[Any]:
    numbers = count()
    return _wrapping(TurnTaker, "take", lambda take, self, id, did, _: take(self, id, did, str(next(numbers))))(stage)


def _commit_at_once(accept: Any, context: Any, proposal_id: str) -> Any:
    result = accept(context, proposal_id)
    context.work.session.commit()
    return result


def _give_up_at_once(failed: Any, error: Any, delivery: Any) -> Outcome:
    outcome: Outcome = failed(error, delivery)
    return replace(outcome, state="dropped") if outcome.state == "pending" else outcome


GUARDS = {
    "overlap-check": Guard(
        Promise.NO_DOUBLE_BOOKING,
        _wrapping(Diary, "_read_busy", _see_nothing_taken),
        backed_by="overlap-trigger",
    ),
    "overlap-trigger": Guard(Promise.NO_DOUBLE_BOOKING, _drop_triggers, backed_by="overlap-check"),
    "seat-count": Guard(Promise.NO_DOUBLE_BOOKING, _wrapping(ClassSession, "slot", _one_seat_more), "seat-trigger"),
    "seat-trigger": Guard(Promise.NO_DOUBLE_BOOKING, _drop_seat_triggers, backed_by="seat-count"),
    "calendar-result": Guard(Promise.NO_FALSE_CLAIM, _wrapping(consent, "carry_out", _claim_success_anyway)),
    "stale-text": Guard(Promise.NO_FALSE_CLAIM, _wrapping(BookingNotices, "__call__", _send_however_old)),
    "facts-heard": Guard(Promise.NO_WRITE_WITHOUT_CONSENT, _replacing(consent, "facts_were_heard", lambda *_: True)),
    "plain-yes": Guard(Promise.NO_WRITE_WITHOUT_CONSENT, _replacing(consent, "is_given", _anything_but_no)),
    "proposal-recheck": Guard(
        Promise.NO_WRITE_WITHOUT_CONSENT,
        _wrapping(read_back, "propose", lambda propose, context, arguments, _: propose(context, arguments)),
    ),
    "reactions": Guard(
        Promise.NO_WRITE_WITHOUT_CONSENT, _replacing(inbound_texts, "own_words", lambda _, __, body: body)
    ),
    "polite-stop": Guard(Promise.NO_WRITE_WITHOUT_CONSENT, _replacing(notifying, "record_opt_out", lambda *_: None)),
    "unread-calendar": Guard(Promise.NO_DOUBLE_BOOKING, _replacing(requests, "unread_staff", lambda *_: set())),
    "account-pause": Guard(Promise.NO_TEXT_LOST, _replacing(account_faults, "cause_of", lambda _: None)),
    "request-key": Guard(Promise.NOTHING_HALF_DONE, _forget_request_keys),
    "one-transaction": Guard(Promise.NOTHING_HALF_DONE, _wrapping(consent, "accept", _commit_at_once)),
    "failure-cap": Guard(Promise.NO_CALLER_STRANDED, _replacing(recovery, "FAILURES_BEFORE_A_PERSON", 1000)),
    "last-resort": Guard(Promise.NO_CALLER_STRANDED, _replacing(Webhooks, "call_trouble", lambda *_: nothing())),
    "hang-up-note": Guard(Promise.NO_CALLER_STRANDED, _replacing(recovery, "note_unfinished", lambda *_: None)),
    "outbox-retry": Guard(Promise.NO_TEXT_LOST, _wrapping(texts, "_failed", _give_up_at_once)),
    "outbox-lease": Guard(
        Promise.NO_TEXT_LOST, lambda stage: patch.object(stage.core.worker, "_lease", timedelta(days=365))
    ),
    "look-up": Guard(Promise.NO_TEXT_LOST, _replacing(texts.TextHandler, "_find_earlier", lambda *_: None)),
    "failure-note": Guard(
        Promise.NO_TEXT_LOST, lambda stage: patch.object(stage.core.worker, "_on_dead", lambda *_: None)
    ),
}
