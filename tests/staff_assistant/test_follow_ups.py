"""Today is Wednesday 13 January 2027. The appointments are those of `evals/staff/calendar.toml`."""

import pytest

from receptionist.evals.staff.cases import Case, open_calendar
from receptionist.evals.staff.scoring import run_case
from receptionist.staff_assistant.service import MAX_TEXT, StaffAssistant
from tests.support.desk import at

MOVE = "move Jane to 3"  # from Tuesday the 19th at 2
FAR = "move Priya to 11"  # from Tuesday 2 February at 3
BOOK = "book Dana Wu a haircut on Feb 9 at 2 with Maria"
MEET = "meeting on Feb 9 from 2 to 3"


@pytest.fixture(scope="module")
def salon():
    with open_calendar() as stage:
        yield StaffAssistant(stage.core.database, stage.core.business), stage.business.zone


@pytest.mark.parametrize(
    ("said", "does", "when", "more"),
    [
        ([MOVE, "half an hour later"], "move", "01-19 15:30", {}),
        ([MOVE, "half an hour later", "another 15 minutes later"], "move", "01-19 15:45", {}),
        ([MOVE, "no, an hour later"], "move", "01-19 16:00", {}),
        ([MOVE, "a week later"], "move", "01-26 15:00", {}),
        ([MOVE, "a week later", "at 4"], "move", "01-26 16:00", {}),
        ([MOVE, "a week later", "make it Thursday"], "move", "01-28 15:00", {}),
        ([MOVE, "half an hour later", "on Thursday"], "move", "01-21 15:30", {}),
        ([MOVE, "the day after"], "move", "01-20 15:00", {}),
        ([MOVE, "the week after"], "move", "01-26 15:00", {}),
        ([MOVE, "same time next week"], "move", "01-26 15:00", {}),
        ([MOVE, "to Thursday"], "move", "01-21 15:00", {}),
        ([MOVE, "to Thursday", "the next day"], "move", "01-22 15:00", {}),
        ([MOVE, "this Thursday"], "move", "01-14 15:00", {}),
        ([MOVE, "tomorrow"], "move", "01-14 15:00", {}),
        ([MOVE, "no, 4"], "move", "01-19 16:00", {}),
        ([MOVE, "yes but with James"], "move", "01-19 15:00", {"staff": "james"}),
        (["push Jane back an hour", "half an hour earlier"], "move", "01-19 14:30", {}),
        (["move Priya to Thursday"], "move", "02-04 15:00", {}),
        (["move Priya to the following Monday"], "move", "02-08 15:00", {}),
        (["move Priya to the day before"], "move", "02-01 15:00", {}),
        (["move Maria Lopez to Monday"], "move", "01-18 13:00", {}),
        (["move Ann to Friday", "2"], "move", "01-29 11:00", {}),
        (["move Priya", "Friday"], "move", "02-05 15:00", {}),
        ([FAR, "Monday instead"], "move", "02-01 11:00", {}),
        (["move Jane to Feb 9", "make it Thursday"], "move", "02-11 14:00", {}),
        ([MOVE, "no, I meant Tom"], "move", "01-20 15:00", {"names": "Tom Baker"}),
        ([MOVE, "sorry, Tom Baker"], "move", "01-20 15:00", {"names": "Tom Baker"}),
        ([MOVE, "and Tom to 4"], "move", "01-20 16:00", {"names": "Tom Baker"}),
        ([MOVE, "Tom, not Jane"], "move", "01-20 15:00", {"names": "Tom Baker"}),
        ([MOVE, "not Jane, Tom"], "move", "01-20 15:00", {"names": "Tom Baker"}),
        ([MOVE, "move Tom instead"], "move", "01-20 15:00", {"names": "Tom Baker"}),
        ([MOVE, "i meant maria lopez"], "move", "01-15 15:00", {"names": "Maria Lopez"}),
        ([MOVE, "I meant Tom, at 4"], "move", "01-20 16:00", {"names": "Tom Baker"}),
        ([MOVE, "I meant Thursday"], "move", "01-21 15:00", {"names": "Jane Doe"}),
        ([MOVE, "no, I meant Omar"], "ask", "", {"names": "Omar"}),
        (["move Jane to Thursday", "no, I meant Priya"], "move", "02-04 15:00", {"names": "Priya"}),
        (["move Ann on the 21st to 3", "I meant the one on the 28th"], "move", "01-28 15:00", {}),
        (["move Ann on the 21st to 3", "no, the other one"], "ask", "", {"names": "Which"}),
        (["cancel Jane", "no, I meant Tom"], "cancel", "01-20 10:00", {}),
        ([MOVE, "cancel it instead"], "cancel", "01-19 14:00", {}),
        ([MOVE, "just cancel her appointment"], "cancel", "01-19 14:00", {}),
        ([MOVE, "cancel Jane instead"], "cancel", "01-19 14:00", {}),
        (["cancel Jane", "no, move it to Friday"], "move", "01-22 14:00", {}),
        (["cancel Jane", "don't cancel, move her to 4"], "move", "01-19 16:00", {}),
        (["move Monday's team meeting to 4-5", "half an hour later"], "move", "01-18 16:30", {"minutes": 60}),
        ([BOOK, "Thursday instead"], "book", "02-11 14:00", {}),
        ([BOOK, "the day after"], "book", "02-10 14:00", {}),
        ([BOOK, "a week earlier"], "book", "02-02 14:00", {}),
        ([BOOK, "no, I meant Omar"], "book", "02-09 14:00", {"names": "for Omar with Maria"}),
        ([BOOK, "no, I meant James"], "book", "02-09 14:00", {"names": "for Dana Wu with James"}),
        ([BOOK, "I meant a color"], "book", "02-09 14:00", {"minutes": 90, "names": "Dana Wu"}),
        ([BOOK, "who is in on Friday?", "make it 4"], "book", "02-09 16:00", {}),
        (["book Dana Wu a haircut on Feb 9", "when is Maria free that day?", "at 3"], "book", "02-09 15:00", {}),
        ([MOVE, "what else is on that day?"], "list", "01-19 14:00", {}),
        ([MEET, "15 minutes longer"], "block", "02-09 14:00", {"minutes": 75}),
        ([MEET, "half an hour earlier"], "block", "02-09 13:30", {"minutes": 60}),
        ([MEET, "no, I meant Roberto"], "ask", "", {}),
        (["Maria is off Feb 15 to 17", "a week later"], "block", "02-22 00:00", {"minutes": 3 * 1440}),
        (["Maria is off on Feb 15", "no, I meant James"], "block", "02-15 00:00", {"staff": "james"}),
    ],
    ids=lambda value: " / ".join(value) if isinstance(value, list) else "",
)
def test_a_follow_up_is_read_against_the_proposal(salon, said, does, when, more):
    day, _, clock = when.partition(" ")
    result = run_case(salon[0], Case(say=said[0], then=said[1:], does=does, on=day, at=clock, **more), salon[1])
    assert result.problems == [], result.reply


@pytest.fixture
def assistant(desk):
    desk.book("01-19 10:00")
    return StaffAssistant(desk.database, desk.core.business)


def talk(assistant, first, *others):
    answer = assistant.ask(first)
    for text in others:
        answer = assistant.ask(text, answer.conversation_id)
    return answer


def starts(desk):
    return [booking.start_at for booking in desk.bookings()]


@pytest.mark.parametrize(
    "text", ["cancel that", "no, scratch that", "never mind", "forget it, thanks", "nope", "reject"]
)
def test_taking_a_request_back_touches_no_appointment(desk, assistant, text):
    answer = talk(assistant, "move Pat to 3", text)
    assert "Nothing was changed" in answer.reply and assistant.latest_pending() is None
    assistant.ask("yes", answer.conversation_id)
    assert starts(desk) == [at("01-19 10:00")]


def test_cancel_that_neither_approves_nor_drops_a_cancellation(desk, assistant):
    answer = talk(assistant, "cancel Pat", "cancel that")
    assert "Still waiting" in answer.reply and starts(desk) == [at("01-19 10:00")]
    assistant.ask("yes", answer.conversation_id)
    assert starts(desk) == []


@pytest.mark.parametrize("aside", ["what's on Friday?", "is James free then?", "x" * (MAX_TEXT + 1)], ids=range(3))
@pytest.mark.parametrize("by_button", [True, False])
def test_a_question_leaves_the_proposal_waiting_and_says_so(desk, assistant, aside, by_button):
    proposed = assistant.ask("move Pat to 3")
    answer = assistant.ask(aside, proposed.conversation_id)
    assert "Still waiting for your yes or no: Move Haircut for Pat Lee" in answer.reply
    assert [each.is_pending for each in assistant.history(answer.conversation_id)] == [True, False]
    assistant.decide(proposed.proposal.id, True) if by_button else assistant.ask("yes", answer.conversation_id)
    assert starts(desk) == [at("01-19 15:00")]


def test_a_new_request_says_that_it_drops_the_proposal(assistant):
    assert "The earlier proposal is dropped." in talk(assistant, "move Pat to 3", "Maria is off on Friday").reply
    assert "dropped" not in talk(assistant, "move Pat to 3", "make it 4").reply


@pytest.mark.parametrize(
    ("text", "approves"),
    [
        *((text, True) for text in ("y", "approve", "Confirm.", "ok", "looks good, thanks", "yes, move it", "do it")),
        *((text, True) for text in ("Yep, go ahead", "yeah that's fine", "perfect, thank you", "yes please")),
        *((text, False) for text in ("yes, but at 4", "ok if Maria agrees", "is that ok?", "thanks", "yes, cancel it")),
    ],
)
def test_only_plain_agreement_approves(desk, assistant, text, approves):
    talk(assistant, "move Pat to 3", text)
    assert starts(desk) == [at("01-19 15:00" if approves else "01-19 10:00")]


def test_moving_a_series_says_which_dates_stay(desk, assistant):
    talk(assistant, "book Dana Wu a haircut with Maria every Friday at 10, 3 times", "yes")
    talk(assistant, "move Dana on Jan 22 to 11", "yes")
    answer = talk(assistant, "move all of Dana's appointments to 2")
    assert len(answer.proposal.occurrences) == 2 and "leaves alone 1 date" in answer.reply
    assert len(assistant.ask("yes", answer.conversation_id).listed) == 2
