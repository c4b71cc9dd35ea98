import logging
import threading
from dataclasses import replace

import pytest

from receptionist.language.meaning import Question
from receptionist.language.model.sentences import SHARED_MODEL, LazyModel
from receptionist.language.reader import read
from receptionist.tools.vocabulary import language_context
from tests.support.desk import NOW, salon
from tests.support.needs import missing

ENTRIES = {
    "parking": ("Is there parking?", "Yes, you can park for free in the lot next door."),
    "gifts": ("Do you sell gift cards?", "Yes, gift cards in any amount are sold at the front desk."),
    "holidays": ("Are you open on holidays?", "We close on Thanksgiving, Christmas and New Year's Day."),
    "cancelling": ("What is your cancellation policy?", "Please give 24 hours' notice, or there is a 30 dollar fee."),
    "access": ("Is the building wheelchair accessible?", "Yes, there is a ramp and an elevator."),
    "loaner": ("Can I get a loaner car?", "We have two courtesy cars; ask when you drop yours off."),
}
BUSINESS = salon(faq=[{"question": question, "answer": answer} for question, answer in ENTRIES.values()])
CONTEXT = language_context(BUSINESS, NOW)


@pytest.fixture(scope="module")
def _model():
    if SHARED_MODEL.get(120) is None:
        missing("the sentence model cannot be downloaded")


def find_answer(words, context):
    question = read(words, context).one(Question)
    return question and question.faq


def entry_for(words, asked="open"):
    found = find_answer(words, replace(CONTEXT, asked=asked))
    return None if found is None else list(ENTRIES)[found]


@pytest.mark.usefixtures("_model")
@pytest.mark.parametrize(
    ("words", "entry"),
    [
        ("where do I park?", "parking"),
        ("how much is parking?", "parking"),
        ("parking?", "parking"),
        ("I'm wondering about parking", "parking"),
        ("do you have gift certificates?", "gifts"),
        ("what are your holiday hours?", "holidays"),
        ("are you open on Christmas?", "holidays"),
        ("is there a fee if I cancel?", "cancelling"),
        ("is there an elevator?", "access"),
        ("will you lend me a car?", "loaner"),
        ("do you have a car I can borrow?", "loaner"),
    ],
)
def test_a_question_in_other_words_finds_its_entry(words, entry):
    assert entry_for(words) == entry


@pytest.mark.usefixtures("_model")
@pytest.mark.parametrize(
    "words",
    [
        "where are you?",
        "how much is a haircut?",
        "what are your hours?",
        "are you open on Sunday?",
        "what is your refund policy?",
        "do you have a loyalty card?",
        "do you sell cars?",
        "is there a bus stop nearby?",
        "the weather is awful",
        "停车? " * 400,
    ],
    ids=lambda words: words[:30],
)
def test_a_question_that_no_entry_answers_gets_none(words):
    assert entry_for(words) is None


@pytest.mark.parametrize(("words", "asked"), [("Is there parking?", "message"), ("Jenny Park", "name")])
def test_a_message_or_a_name_is_not_a_question(words, asked):
    assert entry_for(words, asked) is None


def test_a_caller_hears_the_owners_answer(call):
    assert "lot next door" in call.say("where do I park?").text


def test_asking_whether_a_thing_is_available_starts_no_booking(make_desk):
    call = make_desk(BUSINESS).call()
    reply = call.say("is a loaner car available?")
    assert "courtesy cars" in reply.text and reply.asked != "service"


def test_an_edited_faq_takes_effect():
    edited = salon(faq=[{"question": "Dogs?", "answer": "Yes."}, {"question": "Parking?", "answer": "No."}])
    assert find_answer("where do I park", CONTEXT) == 0
    assert find_answer("where do I park", language_context(edited, NOW)) == 1


def test_a_model_that_cannot_be_fetched_is_logged_once(caplog):
    def offline():
        raise OSError

    model = LazyModel(offline)
    with caplog.at_level(logging.WARNING):
        assert (model.get(), model.get()) == (None, None)
    assert caplog.text.count("Could not load") == 1


def test_a_slow_download_is_not_waited_for_and_is_used_once_it_ends():
    finished = threading.Event()
    model = LazyModel(lambda: finished.wait() and "model")
    assert model.get(0.01) is None
    finished.set()
    assert model.get(60) == "model"


@pytest.mark.usefixtures("_model")
@pytest.mark.parametrize(
    ("entry", "asked", "is_answered"),
    [
        ("Do you take Delta Dental PPO?", "Do you take Delta Dental HMO?", False),
        ("Do you take Delta Dental PPO?", "do you take delta dental", False),
        ("Do you take Delta Dental PPO?", "do you guys accept delta dental ppo", True),
        ("Do you take Medicaid?", "Do you take Medicare?", False),
        ("Do you groom dogs?", "do you groom cats", False),
    ],
)
def test_a_near_miss_is_not_answered(entry, asked, is_answered):
    context = language_context(salon(faq=[{"question": entry, "answer": "Yes, we do."}]), NOW)
    assert (find_answer(asked, context) == 0) == is_answered


@pytest.mark.usefixtures("_model")
def test_a_roundabout_question_hears_a_yes_only_after_the_owners_own_question(make_desk):
    entry = {"question": "Can I drop my car off after hours?", "answer": "Yes, put the key in the slot."}
    desk = make_desk(salon(faq=[entry, {"question": "Do you tow?", "answer": "No."}]))
    reply = desk.call().say("I work nights, can I leave the keys somewhere before you open?")
    assert f"{entry['question']} {entry['answer']}" in reply.text


@pytest.mark.usefixtures("_model")
def test_a_question_about_another_thing_reaches_staff_however_like_an_entry_it_is(make_desk):
    desk = make_desk(salon(faq=[{"question": "Do you groom dogs?", "answer": "Yes, we do."}]))
    assert not desk.call().say("do you groom cats").text.startswith("Yes")
    assert [item.kind for item in desk.inbox()] == ["question"]


@pytest.mark.parametrize("words", ["Do you have a loyalty card?", "What is your refund policy?"])
def test_a_direct_question_that_just_misses_an_entry_hears_none_of_it(make_desk, words):
    reply = make_desk(BUSINESS).call().say(words)
    assert not any(answer in reply.text for _, answer in ENTRIES.values())


def test_any_name_in_an_answers_list_finds_it():
    faq = [{"question": "Which insurance do you take?", "answer": "We take Aetna, Cigna and MetLife."}]
    assert find_answer("do you take cigna", language_context(salon(faq=faq), NOW)) == 0


def test_an_answer_that_does_not_name_its_subject_follows_its_own_question(make_desk):
    desk = make_desk(salon(faq=[{"question": "Is there a call-out charge?", "answer": "It is $69."}]))
    assert "call-out charge? It is $69." in desk.call().say("do I pay anything just for you to come to me?").text
