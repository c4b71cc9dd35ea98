"""The door to the staff assistant. Its methods block, so async code calls them in a thread."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Literal

from sqlalchemy import update
from sqlmodel import col, select

from calendar_core.tables import Block, Booking, new_id
from receptionist.business import Business
from receptionist.language.en.staff import is_a_withdrawal, read_request
from receptionist.language.meaning import Asked, Context, YesOrNo
from receptionist.language.reader import read
from receptionist.language.staff_request import QUERIES, Action, Draft, StaffRequest
from receptionist.llm.interface import Client
from receptionist.monitoring.logs import InConversation
from receptionist.monitoring.tracing import turn_span
from receptionist.staff_assistant import classes, finding, particulars, queries, words
from receptionist.staff_assistant.answer import Answer, Ask, AssistantError, Exchange, Outcome, Plan, Proposed, Told
from receptionist.staff_assistant.model_loop import ModelLoop
from receptionist.staff_assistant.planning import plan
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.tables import AssistantTurn, Proposal
from receptionist.tools import proposals
from receptionist.tools.classes import ChangeSeats
from receptionist.tools.context import Actor, Refused, ToolContext
from receptionist.tools.house_calls import ChangeAddress
from receptionist.tools.visits import ChangeBooking
from receptionist.tools.vocabulary import language_context

MAX_TEXT = 1000
PROPOSAL_LIFETIME = timedelta(days=7)  # longer than a caller's: it can wait for the morning, and is planned again

_DONE = {"amend": "Changed", "block": "Blocked", "book": "Booked", "move": "Moved", "cancel": "Cancelled"}
_UNCHANGED = "Nothing was changed."


class StaffAssistant:
    def __init__(self, database: Database, business: Callable[[], Business], llm: Client | None = None) -> None:
        self._database = database
        self._business = business
        self._llm = llm

    def ask(self, text: str, conversation_id: str | None = None) -> Answer:
        """A new request, an answer, or feedback. A question leaves a proposal waiting, and all else replaces it."""
        name = conversation_id or new_id()
        return _observed("staff turn", name, text, partial(self._ask, text, name, is_new=not conversation_id))

    def _ask(self, text: str, conversation_id: str, is_new: bool) -> Answer:
        text, business = " ".join(text.replace("\0", " ").split()), self._business()
        with self._database.read() as work:
            turns = [] if is_new else _turns(work, conversation_id)
            earlier, now = _exchanges(work, turns), work.now
        draft = Draft.model_validate(turns[-1].draft) if turns and turns[-1].draft else None
        waiting = next((each.answer for each in earlier if each.is_pending), None)
        proposal, heard = waiting.proposal if waiting else None, language_context(business, now)
        heard = replace(heard, pending_date=proposal.occurrences[0].start.date() if proposal else None)
        say = partial(self._say, conversation_id, text if len(text) <= MAX_TEXT else f"{text[:80]}...")
        if len(text) > MAX_TEXT:
            return say(Told(f"Please keep a request to {MAX_TEXT:,} characters."), draft, waiting)
        if draft and is_a_withdrawal(text):
            if proposal and proposal.action == read_request(text, heard, None).action == "cancel":
                return say(Told("That could mean the appointment or this proposal."), draft, waiting)
            return say(Told(f"I dropped that request. {_UNCHANGED}"))
        by_rules = particulars.read(text, business, heard, draft)
        verdict = _verdict(text, heard, by_rules, draft)
        if verdict == "yes" and proposal:
            return self.decide(proposal.id, approved=True)
        if verdict == "yes" and not (draft and draft.asked):
            return say(Told("Nothing is waiting for approval."))
        if verdict == "no" and draft:
            return say(Told(_UNCHANGED))
        preview = partial(self._preview, business, conversation_id)
        request = by_rules
        if self._llm:
            request = ModelLoop(self._llm, business, preview).read(text, earlier, draft, heard.now, by_rules)
            lifted = by_rules.model_dump(include={"variant", "add_ons", "dropped", "address"})
            request = request.model_copy(update=lifted | {"seats": request.seats or by_rules.seats})
        if draft and draft.request.action not in (None, *QUERIES) and request.action in QUERIES:
            return say(preview(request), draft, waiting)
        with self._database.write() as work:
            context = _begin(work, business, conversation_id)
            outcome = plan(context, request)
            if draft and waiting and request == draft.request:
                outcome = _prefaced("I could not tell what to change, so it stands as it was.", outcome)
            elif draft and waiting and (isinstance(outcome, Told) or _subject(request) != _subject(draft.request)):
                outcome = replace(outcome, text=f"{outcome.text}\nThe earlier proposal is dropped.")
            return _finish(context, text, outcome, request)

    def decide(self, proposal_id: str, approved: bool, feedback: str | None = None) -> Answer:
        """A yes that comes with feedback is a correction, and writes nothing."""
        with self._database.read() as work:
            conversation_id = _turn_with(work, proposal_id).conversation_id
        deciding = partial(self._decide, conversation_id, proposal_id, approved, feedback)
        return _observed("staff decision", conversation_id, feedback or ("Approve" if approved else "Reject"), deciding)

    def _decide(self, conversation_id: str, proposal_id: str, approved: bool, feedback: str | None) -> Answer:
        business = self._business()
        with self._database.write() as work:
            context = _begin(work, business, conversation_id)
            turn, proposal = _turn_with(work, proposal_id), work.session.get(Proposal, proposal_id)
            if proposal is None or proposal.settled_at:
                reply = "That proposal has already been decided or replaced, so this changed nothing."
                return Answer(conversation_id=conversation_id, reply=reply)
            if not (feedback and feedback.strip()):
                return _approve(context, turn, proposal) if approved else _finish(context, "Reject", Told(_UNCHANGED))
            heard, draft = language_context(business, work.now), Draft.model_validate(turn.draft)
        if (
            len(feedback) <= MAX_TEXT
            and _verdict(feedback, heard, particulars.read(feedback, business, heard, draft), draft) == "yes"
        ):
            return self.decide(proposal_id, approved)
        return self.ask(feedback, conversation_id)

    def history(self, conversation_id: str) -> list[Exchange]:
        with self._database.read() as work:
            return _exchanges(work, _turns(work, conversation_id))

    def latest_pending(self) -> str | None:
        with self._database.read() as work:
            waiting = select(AssistantTurn.conversation_id).join(
                Proposal, col(Proposal.id) == AssistantTurn.proposal_id
            )
            waiting = waiting.where(col(Proposal.settled_at).is_(None), Proposal.expires_at > work.now)
            return work.session.exec(waiting.order_by(col(AssistantTurn.created_at).desc())).first()

    def _preview(self, business: Business, conversation_id: str, request: StaffRequest) -> Outcome:
        with self._database.read() as work:
            return plan(ToolContext(work, business, _actor(conversation_id)), request)

    def _say(
        self,
        conversation_id: str,
        text: str,
        outcome: Outcome,
        kept: Draft | None = None,
        waiting: Answer | None = None,
    ) -> Answer:
        """With a `kept` draft this is an aside, which ends by saying what still waits."""
        business = self._business()
        with self._database.write() as work:
            context = _begin(work, business, conversation_id)
            if not (kept and (waiting or kept.asked)):
                return _finish(context, text, outcome)
            reminder = _reminder(waiting.reply) if waiting else plan(context, kept.request).text
            answer = Answer(conversation_id=conversation_id, reply=f"{outcome.text}\n{reminder}", asked=kept.asked)
            answer.listed = outcome.listed if isinstance(outcome, Told) else []
            return _record(work, text, answer, kept)


def _verdict(text: str, heard: Context, request: StaffRequest, draft: Draft | None) -> YesOrNo | None:
    """A yes or a no, unless the words also change the request: "no, at 4" corrects it."""
    before = draft.request if draft else StaffRequest()
    words = text.rstrip(".!").removesuffix(f" {before.action} it").rstrip(",")  # "yes, cancel it" is no new request
    return read(words or text, replace(heard, asked=Asked.YES_NO)).answer if request == before else None


def _subject(request: StaffRequest) -> tuple[str | None, str | None]:
    return request.action, request.customer or request.title


def _reminder(proposed: str) -> str:
    heading, _, dates = proposed.partition("\n- ")
    return f"Still waiting for your yes or no: {heading.splitlines()[-1]} {dates.splitlines()[0]}."


def _observed(name: str, conversation_id: str, text: str, respond: Callable[[], Answer]) -> Answer:
    with InConversation(conversation_id), turn_span(name) as span:
        span.given(lambda: text[:MAX_TEXT])
        answer = respond()
        span.note(proposed=answer.proposal.action if answer.proposal else None)
        span.answered(lambda: answer.reply)
        return answer


def _approve(context: ToolContext, turn: AssistantTurn, proposal: Proposal) -> Answer:
    """Plan again under the calendar's lock, and write only if it comes out as staff saw it."""
    context.diary.begin_write()
    request, seen = Draft.model_validate(turn.draft).request, turn.answer["proposal"]
    again = plan(context, request)
    if not (
        isinstance(again, Plan)
        and again.arguments.model_dump(mode="json") == proposals.arguments_of(proposal).model_dump(mode="json")
        and [each.model_dump(mode="json") for each in again.occurrences] == seen["occurrences"]
    ):
        return _finish(
            context, "Approve", _prefaced(f"{_UNCHANGED} The calendar is no longer as it was.", again), request
        )
    if not again.is_possible:
        return _finish(context, "Approve", _prefaced(f"{_UNCHANGED} It still clashes.", again), request)
    written = proposals.accept(context, proposal.id)
    if isinstance(written, Refused):
        why = "That proposal was out of date." if written.reason == "out_of_date" else written.message
        return _finish(context, "Approve", _prefaced(f"{_UNCHANGED} {why}", again), request)
    if session_id := proposal.arguments.get("session_id"):
        return _finish(context, "Approve", classes.read_back(context, session_id))
    is_amended = isinstance(again.arguments, ChangeBooking | ChangeSeats | ChangeAddress)
    return _finish(context, "Approve", _read_back(context, "amend" if is_amended else seen["action"], written))


def _begin(work: UnitOfWork, business: Business, conversation_id: str) -> ToolContext:
    work.lock(f"assistant:{conversation_id}")
    return ToolContext(work, business, _actor(conversation_id))


def _finish(context: ToolContext, text: str, outcome: Outcome, request: StaffRequest | None = None) -> Answer:
    work, conversation_id = context.work, str(context.actor.conversation_id)
    waiting = (col(Proposal.conversation_id) == conversation_id, col(Proposal.settled_at).is_(None))
    work.session.exec(update(Proposal).where(*waiting).values(settled_at=work.now))
    answer, draft = Answer(conversation_id=conversation_id, reply=outcome.text), None
    if isinstance(outcome, Told):
        answer.listed = outcome.listed
    elif request and isinstance(outcome, Ask):
        answer.asked, draft = outcome.question, Draft(request=request, asked=outcome.question)
    elif request and request.action and isinstance(outcome, Plan):
        proposal, draft = proposals.propose(context, outcome.arguments, outcome.changes), Draft(request=request)
        proposal.expires_at = work.now + PROPOSAL_LIFETIME
        answer.reply += "\nNothing is changed until you approve." * outcome.is_possible
        answer.proposal = Proposed(
            id=proposal.id, action=request.action, occurrences=outcome.occurrences, can_be_approved=outcome.is_possible
        )
    return _record(work, text, answer, draft)


def _record(work: UnitOfWork, text: str, answer: Answer, draft: Draft | None) -> Answer:
    conversation_id = answer.conversation_id
    numbers = select(AssistantTurn.number).where(AssistantTurn.conversation_id == conversation_id)
    work.session.add(
        AssistantTurn(
            conversation_id=conversation_id,
            number=max(work.session.exec(numbers), default=0) + 1,
            text=text,
            answer=answer.model_dump(mode="json"),
            draft=draft.model_dump(mode="json", exclude_defaults=True) if draft else {},
            proposal_id=answer.proposal.id if answer.proposal else None,
            created_at=work.now,
        )
    )
    work.commit()
    return answer


def _prefaced(preface: str, outcome: Outcome) -> Outcome:
    return replace(outcome, text=f"{preface}\n{outcome.text}")


def _actor(conversation_id: str) -> Actor:
    return Actor("staff", "assistant", conversation_id=conversation_id)


def _turns(work: UnitOfWork, conversation_id: str) -> list[AssistantTurn]:
    query = select(AssistantTurn).where(AssistantTurn.conversation_id == conversation_id)
    if turns := list(work.session.exec(query.order_by(col(AssistantTurn.number)))):
        return turns
    raise AssistantError("There is no such conversation.")


def _turn_with(work: UnitOfWork, proposal_id: str) -> AssistantTurn:
    if turn := work.session.exec(select(AssistantTurn).where(AssistantTurn.proposal_id == proposal_id)).first():
        return turn
    raise AssistantError("There is no such proposal.")


def _exchanges(work: UnitOfWork, turns: list[AssistantTurn]) -> list[Exchange]:
    newest = next((each.proposal_id for each in reversed(turns) if each.proposal_id), None)
    last = work.session.get(Proposal, newest) if newest else None
    waiting = last.id if last and last.settled_at is None else ""
    return [
        Exchange(text=each.text, answer=Answer.model_validate(each.answer), is_pending=each.proposal_id == waiting)
        for each in turns
    ]


def _read_back(context: ToolContext, action: Action | Literal["amend"], written: Sequence[Booking | Block]) -> Told:
    """What an approval did, from the rows as the database now has them."""
    session, table = context.work.session, type(written[0])
    session.flush()
    query = select(table).where(col(table.id).in_([each.id for each in written])).order_by(col(table.start_at))
    stored: Sequence[Booking | Block] = session.exec(query.execution_options(populate_existing=True)).all()  # type: ignore[assignment]
    live = [each for each in stored if isinstance(each, Block) or each.is_live]
    if len(live) != (0 if action == "cancel" else len(written)):
        raise RuntimeError("the calendar does not hold what was just written")  # which rolls the change back
    entries = stored or written
    listed = [words.occurrence(context, each.start_at, each.end_at, queries.person_of(each)) for each in entries]
    what = words.joined(finding.what_it_is(context, each) for each in entries)
    if table is Block:
        what += f" for {words.people(context, (each.staff for each in listed))}"
    done = what if what.startswith(_DONE[action]) and table is Block else f"{_DONE[action]}: {what}"
    return Told("\n".join([f"{done}.", *words.dates(context, listed)]), listed)
