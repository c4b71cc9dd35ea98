from dataclasses import replace

import pytest

from receptionist.language.meaning import Asked, Danger, Need, Question, Term
from receptionist.language.reader import read
from receptionist.tools.vocabulary import language_context
from tests.support.desk import NOW, salon

NAMES = ("Eye exam", "Contact lens fitting", "Glasses adjustment and repair", "Ingrown toenail treatment", "Nail care")
CONTEXT = replace(language_context(salon(), NOW), services=tuple(Term(name, (name,)) for name in NAMES), faq=())


def services_in(words):
    heard = read(words, CONTEXT)
    return heard.details.services or heard.one(Need).services


def test_a_need_in_the_callers_words_finds_its_service():
    assert services_in("I stepped on my spectacles and one arm is bent") == ("Glasses adjustment and repair",)


def test_one_word_of_a_name_in_passing_books_no_second_service():
    assert services_in("I have had glasses for years and now I would like to try contacts") == ("Contact lens fitting",)


def test_a_price_is_of_the_service_that_is_meant_and_not_of_one_that_shares_a_word():
    question = read("how much to have an ingrown nail done", CONTEXT).one(Question)
    assert question.about.services == ("Ingrown toenail treatment",) and not question.unlisted


def test_a_question_about_a_job_in_hand_starts_no_booking(call):
    assert call.say("I left a wig with you yesterday, has Maria had a chance to look at it?").asked != "service"


def test_prices_that_are_compared_are_not_added_up(call):
    assert "Altogether" not in call.say("what's the difference in price between a haircut and a color?").text


def test_someone_who_cannot_come_is_cancelling():
    assert read("I'm down for Friday and I'm afraid I won't be able to make it", CONTEXT).task == "cancel"


@pytest.mark.parametrize(
    "words", ["the cellar has a rotten egg smell", "his left arm just went limp", "he sawed his thumb off"]
)
def test_a_calmly_told_danger_is_noticed(words):
    assert read(words, CONTEXT).one(Danger)


@pytest.mark.parametrize(
    "words",
    [
        "okay so what would that cost",
        "yes I hear you",
        "yeah I'm still deciding",
        "yes dear I'm on the phone",
        "yes sweetie go wash your hands",
        "good point",
        "that's all right I'll get my sister to do it",
        "sure it sounds lovely but money is tight",
        "okay what does that cost",
        "yeah two tickets for the late show please",
        "yes although I still have to find a lift",
        "it would have been fine until this morning",
    ],
)
def test_a_yes_that_is_not_meant_for_the_read_back_is_no_consent(words):
    assert read(words, replace(CONTEXT, asked=Asked.CONFIRM, pending_change="book")).answer != "yes"


def test_a_spanish_day_of_the_month_is_no_hour():
    when = read("una cita el sábado 23 en la mañana", replace(CONTEXT, language="es")).details.when
    assert when.days.single.day == 23
