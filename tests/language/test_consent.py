from datetime import date, datetime, time

import pytest

from receptionist.language.meaning import Context, Term
from tests.support.reading import understand


def at_read_back(text, asked="confirm"):
    context = Context(
        now=datetime(2027, 3, 1, 8),
        asked=asked,
        pending_date=date(2027, 3, 2),
        pending_time=time(15),
        services=(Term("haircut", ("Haircut", "cut", "trim")), Term("color", ("Hair color", "dye", "highlights"))),
        staff=(Term("maria", ("Maria",)), Term("james", ("James",))),
    )
    return understand(text, context)


def lines(block):
    return [line.strip() for row in block.strip().splitlines() for line in row.split("|")]


YES_BUT = lines("""
    Yes, but on Friday | yes... no, wait | yeah, actually make it four | yes if it's with Maria | yes but not with James
    yes, the name is wrong though | sure, and can I make it a color | Yes, Wednesday | Yes, at four | yeah 3:30
    Yep, next week | Okay, in the morning | Yes, with James | Yes, a color | Sure, for my son | Yes, under Petrov
    Yes, only earlier | Yes, a bit later | Right, except the day | Correct, apart from the time | Yes, unless it rains
    Yes, as long as it's under fifty dollars | Fine, provided I can park | Yes, assuming she's free | Yes, hold on
    Yeah, hang on a second | Yes, let me check my diary | Okay, wait | Yes, sorry, I meant Thursday | Yeah, no
    Yeah, about that, I might be out of town | Okay, we may have to work
    Yes. No. | Yes, scratch that | Sure, never mind | Yes, on second thought leave it | Yes, I think so | Yeah, maybe
    Yes, probably | Okay, I guess | Yes, I'm not sure | Yes, I need to ask my wife first | Yes, don't book it yet
    Yes, before you book it, how much is it? | Yes, but how much is it? | Sure, can we do it sooner?
    Yes, could it be with someone else? | Yes, is there anything on Saturday? | Great, what about five?
    Perfect, how about the day after? | Yes, do you have anything cheaper? | Yes, and add highlights
    Yes, and my daughter too | Yes, two of us | Yes, make it an hour | Yes, push it back half an hour
    Yes, change the time | Yeah, different day | Yes, wrong number | Yes, use 202 555 0188 | Yes, it's spelled K A T E
    Yes, my name is Dana | Yes, but | Yes, and | Yes, um | Yes... | Okay so | Yes, however I might be away
    Sounds good, although mornings are better | That works, though Friday would be nicer | Good, I'd rather come at noon
    Yes, I'd prefer the evening | Yes, Tuesday the ninth | Yes, three in the morning | Yes, Tuesday or Wednesday
    Yes, the other one | Yes, the week after | Yes, in April | Yes, at the other branch | Yes, without the wash
    Yes, anyone except Maria | Yes, with Roberto | Yes, oh, I'm working then | Yes, oh dear, I have the dentist
    Sure, that clashes with school | Okay, that's too late | Yes, I can't do that | Yes, that's not it
    Right, that's wrong | Yes, stop | Yes, start over | Okay, say that again | Yes, get me a person
    Yes, pencil it in for now and I'll confirm later | Yes, tentatively | Yes, almost | Mostly right | Yes, nearly
    Okay, is that with Maria? | Yes? Is that the morning? | Sure, what day was that? | Yes, is it possible to switch?
    Yes, can you do it for thirty dollars? | Yes, I will call you back | Okay, I will think about it | Yeah right, as if
    Yes, what else do you have? | Yes, I want the same as last time | Yes, 4 | Yes, is Maria doing it?
    Yes I said Monday | Okay, I will let you know | Yes, just not then | Yes, why is it so late? | I am good, thanks
    Yes, who said Tuesday? | Yes, does it have to be then? | Okay, bye, I will see | Yes, I would like the day before
    I need to confirm | I want to be sure | I'm at work | Yes, I have an appointment then | Right, I am booked that day
    Yes, I'll take it if they do highlights | Okay, I work then | Yes, if you offer parking | Sure, do I have to?
""")


def test_there_are_a_hundred_qualified_yeses():
    assert len(set(YES_BUT)) >= 100


@pytest.mark.parametrize("text", YES_BUT)
def test_a_qualified_yes_is_not_consent(text):
    assert at_read_back(text).answer != "yes"
    assert at_read_back(text.lower().replace(",", "")).answer != "yes"


@pytest.mark.parametrize(
    "text",
    lines("""
    Yes. | yep | Yeah, that's right | Sounds good, thanks | No problem | Why not | mm-hm | Uh-huh. | Go ahead | Book it
    Yes, Tuesday at three | Yes, 3 pm is perfect | Perfect, see you then | Yes. What's the address? | OK | That'll do
    yes is there parking | Yes, how much is the haircut? | Yes, cancel it | yes please move it | Yes, thank you, bye
    Um, yes please | That works for me | Yes, it is. | Yes, that's all | Sure, sounds great to me | Yes I would
    Yes, go ahead and cancel it | Yes, I want to cancel | That's corect | That's fine, I don't mind
    """),
)
def test_plain_agreement_is_consent(text):
    assert at_read_back(text).answer == "yes"


@pytest.mark.parametrize(
    "text", lines("No | No, Thursday | Nope. | That's not right | I don't think so | uh-uh | Yeah, no")
)
def test_a_refusal_is_no(text):
    assert at_read_back(text).answer == "no"


@pytest.mark.parametrize(
    "sentence", ["How does that sound?", "Is that what you'd like?", "If so, press one. If not, press two."]
)
def test_no_fragment_of_our_read_back_is_consent(sentence):
    words = sentence.split()
    fragments = [" ".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1)]
    assert [fragment for fragment in fragments if at_read_back(fragment).answer == "yes"] == []


@pytest.mark.parametrize(
    "text", lines("Thank you. | Bye. | Hello? | Help | Stop | Repeat | Good morning | Is that right?")
)
def test_a_pleasantry_or_command_is_not_consent(text):
    assert at_read_back(text).answer != "yes"


def test_a_murmur_agrees_only_to_a_yes_or_no_question():
    heard = at_read_back("mm-hm", asked="time")
    assert (heard.answer, heard.cues) == (None, {"backchannel"})


def test_a_side_question_is_kept_beside_the_yes():
    heard = at_read_back("Yes. What's the address?")
    assert (heard.topic, heard.question) == ("address", "What's the address?")


def test_a_yes_names_the_change_it_agrees_to():
    assert at_read_back("yes, cancel it").intent == "cancel"
    assert at_read_back("yes please move it").intent == "reschedule"


def test_a_no_keeps_the_new_day():
    assert at_read_back("No, Thursday").when.days.single == date(2027, 3, 4)
