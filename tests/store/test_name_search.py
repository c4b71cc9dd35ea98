import pytest

from receptionist.store.bookings import search_bookings
from receptionist.store.customer_history import likely_duplicates, search

NAMES = ["Sean O'Brien", "Aoife O’Brien", "José Núñez", "Jose\u0301 Nunez", "Álvaro Søren-Weiß", "Zoe Park", "Анна Ким"]
SEARCHES = {
    "O’Brien": NAMES[:2],
    "o'brien": NAMES[:2],
    "obrien": NAMES[:2],
    "jose": NAMES[2:4],
    "NÚÑEZ, josé": NAMES[2:4],
    "soren weiss": NAMES[4:5],
    "Zoë": NAMES[5:6],
    "Анна": NAMES[6:],
    "%": [],
    "’": [],
}


@pytest.fixture
def work(make_desk, database_url):
    desk = make_desk(url=database_url)
    for hour, name in enumerate(NAMES, 9):
        desk.book(f"01-19 {hour:02}:00", name=name, phone=f"+120255501{hour:02}", override=True)
    with desk.database.read() as work:
        yield work


def test_apostrophes_accents_and_case_make_no_difference(work):
    for typed, names in SEARCHES.items():
        assert {each.name for each in search(work, typed, 50)} == set(names), typed
        assert {each.name for each in search_bookings(work, typed).coming} == set(names), typed
    assert [each.name for each in search(work, "a", 2)] == ["Álvaro Søren-Weiß", "Aoife O’Brien"]
    first, second = search(work, "nunez", 50)
    assert likely_duplicates(work, first) == [second]


def test_a_name_typed_without_its_accents_on_the_same_number_is_the_same_customer(desk):
    first = desk.book("01-19 10:00", name="José O’Brien", phone="+12025550111")
    assert desk.book("01-19 11:00", name="Jose O'Brien", phone="+12025550111").customer_id == first.customer_id
