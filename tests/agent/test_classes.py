import pytest

from receptionist.language.en.classes import read_class_talk
from receptionist.language.es import classes as spanish
from receptionist.store.waitlist import WaitlistEntry
from receptionist.tools.bookings import CancelBooking, cancel_booking
from receptionist.tools.vocabulary import language_context
from tests.support.desk import CALLER, NOW, at, studio

THURSDAY = "01-14 18:00"


@pytest.fixture
def desk(make_desk):
    return make_desk(studio(seats=3))


def seated(desk, seats, name="Pat Lee", phone=None):
    return desk.book(THURSDAY, "vinyasa", "ana", name, phone, seats=seats, notify=False)


@pytest.mark.parametrize(
    ("words", "seats", "is_more"),
    [
        ("two spots on Thursday at six", 2, False),
        ("My sister and I would like to come", 2, False),
        ("for me, my mom and my two kids", 4, False),
        ("one spot for me and Dana", 2, False),
        ("there'll be three of us", 3, False),
        ("me plus one", 2, False),
        ("is there room for four?", 4, False),
        ("can I bring a friend?", 1, True),
        ("one more seat please", 1, True),
        ("my sister can't make it", -1, True),
        ("just me", 1, False),
        ("book me for two o'clock", None, False),
        ("the class for two weeks", None, False),
        ("I came with my sister last week and loved it", None, False),
        ("a class with Ana", None, False),
        ("it's for my sister", None, False),
        ("that works for me and Thursday is fine", None, False),
    ],
)
def test_seats_are_counted(words, seats, is_more):
    talk = read_class_talk(words, language_context(studio(), NOW))
    assert (talk.seats, talk.is_more) == (seats, is_more)


@pytest.mark.parametrize(
    ("words", "asks"),
    [
        ("When's the next vinyasa?", True),
        ("any spots left tomorrow", True),
        ("Is Saturday's class full?", True),
        ("When is my class?", False),
        ("Do you have a changing room?", False),
        ("Is there a place to park?", False),
        ("Do you have any pilates classes?", False),
    ],
)
def test_a_question_about_the_timetable_is_told_from_others(words, asks):
    assert read_class_talk(words, language_context(studio(), NOW)).asks_timetable == asks


def test_a_full_class_has_a_waitlist_whose_offer_books_every_seat(desk):
    others, call = seated(desk, 2), desk.call()
    reply = call.say("Two spots in Thursday's vinyasa, please")
    assert reply.asked == "waitlist" and "only 1 seat left" in reply.text
    assert "2 seats" in call.say("Yes please", "Jane Doe").text
    call.say("Yes")
    assert len(desk.rows(WaitlistEntry)) == 1
    desk.run(cancel_booking, CancelBooking(booking_id=others.id))
    assert "has come free" in desk.texts()[-1]
    desk.core.conversations.receive_text(CALLER, "1", "SM1")
    assert [(each.name, each.seats) for each in desk.bookings()] == [("Jane Doe", 2)]


def test_someone_who_will_not_wait_hears_the_next_sessions(desk):
    seated(desk, 3)
    call = desk.call()
    assert "is full" in call.say("Is there room tomorrow night?").text
    assert "Saturday" in call.say("No thanks").text
    call.say("Saturday", "Jane Doe", "Yes")
    assert desk.bookings()[-1].start_at == at("01-16 09:00")


def test_a_seat_that_goes_during_the_read_back_is_not_sold_twice(desk):
    call = desk.call()
    call.reach_read_back("vinyasa class", "Thursday")
    desk.clock.advance(minutes=6)
    seated(desk, 3)
    assert "is full" in call.say("Yes").text and len(desk.bookings()) == 1


def test_a_sister_is_added_to_the_class_that_was_booked(desk):
    seated(desk, 1, "Jane Doe", CALLER)
    call = desk.call()
    assert "1 more seat" in call.say("Can I bring my sister?").text
    call.say("Yes")
    assert [each.seats for each in desk.bookings()] == [1, 1]


def test_one_of_two_seats_is_given_up(desk):
    seated(desk, 2, "Jane Doe", CALLER)
    call = desk.call()
    assert "giving up 1 of your 2 seats" in call.say("My sister can't make it on Thursday").text
    call.say("Yes")
    assert [each.seats for each in desk.bookings()] == [1]


def test_cancelling_says_that_both_seats_go(desk):
    seated(desk, 2, "Jane Doe", CALLER)
    call = desk.call()
    assert "your 2 seats" in call.say("I need to cancel my class").text
    call.say("Yes")
    assert desk.bookings() == []


def test_two_people_at_a_private_lesson_come_one_after_the_other(desk):
    call = desk.call()
    call.say("This is Jane Doe. A private lesson for me and my sister Anna, on Thursday at ten", "Yes")
    assert [(each.name, each.seats) for each in desk.bookings()] == [("Jane Doe", 1), ("Anna", 1)]


def test_a_class_is_booked_by_keypad(desk):
    desk.call().press("5", "1", "1", "2", "1")
    assert [(each.service, each.start_at) for each in desk.bookings()] == [("vinyasa", at("01-16 09:00"))]


@pytest.mark.parametrize(
    ("words", "seats", "asks"),
    [
        ("¿Qué clases hay el jueves?", None, True),
        ("¿Hay lugar mañana para mí y mi hermana?", 2, True),
        ("Quiero tres plazas el sábado", 3, False),
        ("Mi esposo y yo queremos ir", 2, False),
        ("Una clase para las dos", None, False),
        ("¿Tienen clases de pilates?", None, False),
    ],
)
def test_seats_and_the_timetable_in_spanish(words, seats, asks):
    talk = spanish.read_class_talk(words, language_context(studio(), NOW))
    assert (talk.seats, talk.asks_timetable) == (seats, asks)


def test_two_seats_are_booked_in_spanish(make_desk):
    desk = make_desk(studio(languages=["es"]))
    call = desk.call()
    assert "12 plazas" in call.say("¿Qué clases hay el jueves?").text
    assert "2 plazas" in call.say("Sí, para mí y mi hermana", "Me llamo Rosa Vega").text
    call.say("Sí")
    assert [(each.name, each.seats) for each in desk.bookings()] == [("Rosa Vega", 2)]
