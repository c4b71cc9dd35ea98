"""Names that the recogniser was unsure of, and names that the voice would get wrong."""

import pytest

from receptionist.agent.inputs import Said
from receptionist.agent.wording import fixed_spoken_phrases
from receptionist.call.hints import by_sound, hint_for
from receptionist.language.en.spelling import read_spelling
from tests.support.desk import salon


@pytest.fixture
def say_name(call):
    call.say("I'd like a haircut on Tuesday at three")
    return lambda text, *doubted: call.do(Said(text, doubted=frozenset(doubted)))


@pytest.mark.parametrize(
    ("doubted", "question", "spelling", "name"),
    [
        (["Noach"], "your last name", "N, O, W, A, K", "Thomas Nowak"),
        (["Noach"], "your last name", "Nowak.", "Thomas Nowak"),
        (["Noach"], "your last name", "K as in kite, N, O, double L", "Thomas Knoll"),
        (["Noach"], "your last name", "B as in boy, O, A, C, H", "Thomas Boach"),
        (["Thomas"], "your first name", "T-o-m-a-s-z.", "Tomasz Noach"),
        (["Thomas", "Noach"], "the name", "T-o-m-a-s-z-n-o-w-a-k", "Tomasz Nowak"),
    ],
)
def test_the_part_in_doubt_is_spelled(call, desk, say_name, doubted, question, spelling, name):
    assert f"spell {question}" in say_name("It's Thomas Noach.", *doubted).text
    assert name in call.say(spelling).text
    call.say("Yes")
    assert [booking.name for booking in call.bookings()] == [name] and not desk.inbox()


def test_a_name_heard_surely_is_not_spelled(say_name):
    assert say_name("Um, it's Jane Doe.", "Um").asked == "confirm"


def test_a_name_that_stays_in_doubt_is_booked_and_marked_for_staff(call, desk, say_name):
    say_name("Thomas Noach.", "Noach")
    assert call.do(Said("")).asked == "confirm"
    call.say("Yes")
    assert len(call.bookings()) == 1 and [item.kind for item in desk.inbox()] == ["unsure_name"]


def test_customers_names_are_single_words_and_never_in_a_prompt():
    names = by_sound(["Tomasz Nowak", "Ann Novak"])
    assert sorted(word for words in names.values() for word in words) == ["Ann", "Novak", "Nowak", "Tomasz"]
    assert hint_for("name", ("Haircut",), names).vocabulary == ()
    assert not any(hint_for(asked, (), names).customer_names for asked in ("open", "confirm", "spell_name"))


def test_a_pronunciation_reaches_the_ear_but_not_the_transcript_or_a_chat(make_desk):
    voice = {"pronunciations": [{"word": "Siobhan", "say": "Shivawn"}]}
    business = salon(voice=voice, staff=[{"id": "s", "name": "Siobhan"}])
    desk, lines = make_desk(business), ("I'd like a haircut on Tuesday at three", "Jane Doe")
    assert any("Shivawn" in phrase for phrase in fixed_spoken_phrases(business))
    reply = desk.call().say(*lines)
    assert "with Shivawn" in reply.turn.text and "with Siobhan" in reply.text
    assert "Siobhan" in desk.call("+12025550135", "chat").say("I'd like a haircut on Friday at ten", "Al Doe").turn.text


def test_a_misheard_last_name_between_two_spellings_loses_neither():
    assert read_spelling("A n n a lash name t u r n e r", expected=True).letters == "anna turner"
