import pytest

from receptionist.language.meaning import Guest, When
from tests.language.test_understand import hear

CUT, COLOR = ("haircut",), ("color",)
LEO, MIA, ME, SOMEONE = (
    Guest("Leo", False, CUT),
    Guest("Mia", False, CUT),
    Guest(None, True, CUT),
    Guest(None, False, CUT),
)


@pytest.mark.parametrize(
    ("text", "party"),
    [
        ("Haircuts for Leo and Mia", (LEO, MIA)),
        ("haircuts for leo and mia", (LEO, MIA)),
        ("I'd like to book haircuts for my two kids, Leo and Mia", (LEO, MIA)),
        ("I need cuts for my son Leo and my daughter Mia, back to back", (LEO, MIA)),
        ("Can I book Leo and Mia in for haircuts?", (LEO, MIA)),
        ("Leo and Mia both need a trim", (LEO, MIA)),
        ("A cut for Leo and one for Mia", (LEO, MIA)),
        ("A haircut for me and my daughter", (ME, SOMEONE)),
        ("My daughter and I need haircuts", (SOMEONE, ME)),
        ("I need a cut and one for my son Leo", (ME, LEO)),
        ("Two haircuts for my two kids", (SOMEONE, SOMEONE)),
        ("The twins need a trim", (SOMEONE, SOMEONE)),
        ("A cut for Leo and a color for me, back to back", (LEO, Guest(None, True, COLOR))),
        ("Leo needs a cut and Mia wants highlights", (LEO, Guest("Mia", False, COLOR))),
    ],
)
def test_people_booked_together_each_get_their_services(text, party):
    heard = hear(text)
    assert (heard.party, heard.intent, heard.when, heard.name, heard.for_name) == (party, "book", When(), None, None)


def test_two_names_answer_the_question_for_a_name():
    heard = hear("Leo and Mia.", "name")
    assert (heard.party, heard.name) == ((Guest("Leo"), Guest("Mia")), None)


@pytest.mark.parametrize("asked", ["open", "name"])
@pytest.mark.parametrize(
    "text",
    ["I need a haircut for my son Leo", "This is Jane and I need a cut", "Doe, Jane", "A cut for Monday and Tuesday",
     "Friday works for me and my son needs a cut", "A cut for Leo and I need it by Friday",
     "Jane Doe, and I want a trim",
     "I need a cut for Leo and I would like Friday", "I want an appointment, my son needs a cut"],
)  # fmt: skip
def test_one_person_is_no_party(text, asked):
    assert hear(text, asked).party == ()


@pytest.mark.parametrize(
    ("text", "services"),
    [
        ("a color and cut", COLOR + CUT),
        ("a cut or a color", ()),
        ("a cut or a trim", CUT),
        ("not a cut, a color", COLOR),
        ("I had a color last time, now I just need a cut", CUT),
        ("How much is a cut or a color?", ()),
    ],
)
def test_only_services_wanted_together_make_a_visit(text, services):
    assert hear(text).services == services


def test_a_colleague_can_be_asked_for_by_name():
    heard = hear("Can I speak to Maria?")
    assert (heard.intent, heard.staff) == ("human", "maria")
