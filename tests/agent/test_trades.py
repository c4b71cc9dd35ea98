import pytest

from calendar_core.tables import Span
from receptionist.store.tables import Customer
from tests.support.desk import CALLER, at, studio
from tests.support.trades import groomer, plumber

HOME = "12 Oak Street, 20001"


@pytest.fixture
def parlor(make_desk):
    return make_desk(groomer())


@pytest.fixture
def vans(make_desk):
    return make_desk(plumber())


def booked(desk):
    return [(each.service, each.shape.minutes, each.price) for each in desk.bookings()]


def test_a_breed_gives_the_size_and_an_add_on_shares_the_appointment(parlor):
    call = parlor.call()
    assert call.say("A full groom for my labrador on Tuesday at 10").asked == "name"
    assert "$95" in call.say("Jane Doe").text
    assert "$110" in call.say("Can you do his nails too?").text
    call.say("Yes")
    assert booked(parlor) == [("groom:large+nails", 120, "$110")]
    assert "$110" in call.say("How much is that altogether?").text


def test_the_size_is_asked_before_any_time_and_can_be_keyed(parlor):
    call = parlor.call()
    assert "How big is your dog?" in call.say("A full groom on Tuesday at 10").text
    assert call.last.asked == "variant" and not parlor.rows(Span)
    call.say("purple monkey", "purple monkey")
    call.press("2")
    assert "medium" in call.last.text


@pytest.mark.parametrize(
    ("answer", "service"),
    [("Yes, thanks, that's a big help", "groom:small"), ("Yes, but he's a labrador", None), ("Yes, he's large", None)],
)
def test_a_yes_that_names_another_size_books_nothing(parlor, answer, service):
    parlor.call().say("A full groom for my pug on Tuesday at 10", "Jane Doe", answer)
    assert [each.service for each in parlor.bookings()] == [service] * bool(service)


def test_no_total_is_made_from_a_price_that_is_not_plain(parlor):
    call = parlor.call()
    read_back = call.say("A full groom and a flea dip for my pug on Tuesday at 10", "Jane Doe")
    assert read_back.asked == "confirm" and "$" not in read_back.text
    assert "$60 + from $20" in call.say("How much altogether?").text and "$80" not in call.last.text


def test_a_size_with_an_add_on_is_quoted_as_one_appointment(parlor):
    said = parlor.call().say("How much for a medium dog with the nails, and how long?").text
    assert "$90" in said and said.count("allow about") == 1
    assert "$90" not in parlor.call().say("How much is a nail trim for a medium dog?").text


def test_prices_are_given_by_size_and_follow_the_question_before(parlor):
    call = parlor.call()
    assert "Small: $60. Medium: $75. Large: $95." in call.say("How much is a full groom?").text
    assert "$75" in call.say("How much for a corgi?").text
    assert "$90" in call.say("And with nails?").text


def test_a_returning_pet_is_confirmed_unless_there_are_two(parlor):
    parlor.book("01-14 10:00", "groom:large", "jo", "Jane Doe", CALLER)
    call = parlor.call()
    assert "Large down from last time" in call.say("A full groom on Tuesday at 10").text
    call.say("No, it's for my pug", "Yes")
    assert booked(parlor)[1] == ("groom:small", 60, "$60")
    assert parlor.call().say("A full groom on Friday at 10").asked == "variant"
    assert parlor.call("+12025550177").say("A full groom on Friday at 10").asked == "variant"


def test_a_returning_vehicle_is_read_back_but_the_problem_is_asked_again(make_desk):
    questions = [{"label": "Vehicle", "ask": "Which car?"}, {"label": "Problem", "ask": "What is wrong?"}]
    desk = make_desk(groomer(services=[{"id": "check", "name": "Check", "minutes": 30, "questions": questions}]))
    desk.book("01-14 10:00", "check", "jo", "Jane Doe", CALLER, answers={"Vehicle": "Blue Civic", "Problem": "Noise"})
    call = desk.call()
    assert "What is wrong?" in call.say("Book a check on Tuesday at 10").text
    assert "Vehicle: Blue Civic" in call.say("The brakes squeak").text


def test_a_booking_that_moves_keeps_its_size_and_its_price(make_desk):
    desk = make_desk(groomer())
    desk.book("01-14 10:00", "groom:large+nails", "jo", "Jane Doe", CALLER, quoted=("$99",))
    desk.call().say("Move my full groom to Tuesday at 10", "Yes")
    assert booked(desk) == [("groom:large+nails", 120, "$99")] and desk.bookings()[0].start_at == at("01-19 10:00")


def test_a_house_call_takes_the_address_and_promises_a_window(vans):
    call = vans.call()
    assert call.say("My bathroom sink is leaking").asked == "address"
    assert call.say("Twelve Oak Street").asked == "postcode"
    read_back = call.say("two zero zero zero one", "Tuesday at 10", "Jane Doe").text
    assert HOME in read_back and "between 10:00 AM and 12:00 PM" in read_back
    assert "14 Oak Street, 20001" in call.say("Yes, but it's 14 Oak Street").text and not vans.bookings()
    call.say("Yes")
    assert vans.bookings()[0].address == "14 Oak Street, 20001"
    assert [(span.start_at, span.end_at) for span in vans.rows(Span)] == [(at("01-19 09:30"), at("01-19 11:30"))]
    assert "between 10:00 AM and 12:00 PM" in vans.texts()[0]
    vans.clock.advance(days=5, hours=1)
    assert "reminder" in vans.texts()[1] and "between 10:00 AM and 12:00 PM" in vans.texts()[1]


def test_outside_the_area_no_time_is_offered_and_a_message_is_taken(vans):
    call = vans.call()
    reply = call.say("I need a repair visit on Tuesday at 10", "5 Elm Road, Arlington, 22201")
    assert reply.asked == "message" and "outside the area" in reply.text and not vans.rows(Span)
    call.say("Please ring me if you can come anyway")
    assert "5 Elm Road, Arlington, 22201" in vans.inbox()[0].text and not vans.bookings()


def test_a_question_about_the_area_is_answered(vans):
    call = vans.call()
    assert "We do cover 20011" in call.say("Do you cover 20011?").text
    assert "outside the area" in call.say("Do you come out to 22301?").text and not vans.inbox()


def test_a_misheard_postcode_can_be_put_right(vans):
    call = vans.call()
    call.say("I need a repair visit on Tuesday at 10", "5 Elm Road, 20021", "No, sorry, it's 20012", "Jane Doe", "Yes")
    assert vans.bookings()[0].address == "5 Elm Road, 20012" and not vans.inbox()


def test_a_lead_books_nothing_and_reaches_staff_whole(make_desk):
    desk = make_desk(plumber(alerts={"phones": ["+12025550100"]}))
    call = desk.call()
    call.say("I'd like a quote for a bathroom remodel", "New tiles and a shower", "Carl Fox", "900 K Street 20001")
    (item,) = desk.inbox()
    assert (item.kind, item.name, item.phone, item.address) == ("lead", "Carl Fox", CALLER, "900 K Street, 20001")
    assert not desk.bookings() and not desk.texts()  # the caller may still add something
    desk.clock.advance(minutes=2)
    assert all(each in desk.texts()[0] for each in ("Carl Fox", CALLER, "900 K Street", "New tiles"))


@pytest.mark.parametrize(
    ("turns", "services"),
    [
        (["I have two dogs, a corgi and a labrador, for a full groom on Tuesday at 10"], ["medium", "large"]),
        (["A full groom for my two pugs on Tuesday at 10"], ["small", "small"]),
        (["A full groom for both my dogs on Tuesday at 10", "One is small and the other is a lab"], ["small", "large"]),
        (["I have two dogs, but only the pug needs a full groom, on Tuesday at 10"], ["small"]),
        (["A full groom for my corgi and labrador mix on Tuesday at 10", "large"], ["large"]),
        (["A medium groom, no nails, on Tuesday at 10"], ["medium"]),
    ],
)
def test_each_pet_of_a_request_has_its_own_appointment_in_its_owners_name(parlor, turns, services):
    parlor.call().say(*turns, "Jane Doe", "Yes")
    assert [(b.service, b.name) for b in parlor.bookings()] == [(f"groom:{each}", "Jane Doe") for each in services]


BY_ALIAS = {
    "variants": [
        {"id": "small", "name": "Small (under 25 lb)"},
        {"id": "medium", "name": "Medium", "aliases": ["25-50 lbs"]},
        {"id": "large", "name": "Large", "aliases": ["over 50 pounds"]},
    ]
}
IN_THE_QUESTION = {"ask_variant": "Is your dog small, up to 24 pounds, medium, 25 to 50, or large, over 50?"}


@pytest.mark.parametrize(
    ("groom", "answer", "size"),
    [
        (BY_ALIAS, "She's about 70 pounds", "large"),
        (BY_ALIAS, "twenty five pounds", "medium"),
        (BY_ALIAS, "He's 8 kilos", "small"),
        (BY_ALIAS, "Maybe 20 or 30 pounds", None),
        (IN_THE_QUESTION, "about forty", "medium"),
        ({}, "She's about 70 pounds", None),
    ],
)
def test_a_weight_gives_the_size_only_where_the_owner_has_given_weights(make_desk, groom, answer, size):
    desk = make_desk(groomer(groom))
    call = desk.call()
    if call.say("A full groom on Tuesday at 10", answer).asked != "variant":
        call.say("Jane Doe", "Yes")
    assert [each.service for each in desk.bookings()] == [f"groom:{size}"] * bool(size)


@pytest.mark.parametrize(
    ("had", "said", "has"),
    [
        ("groom:small", "Can you add a nail trim to my appointment?", ("groom:small+nails", 75, "$75")),
        ("groom:small", "I booked a groom for Tuesday, but he's actually large", ("groom:large", 105, "$95")),
        ("groom:small+nails", "Please take the nails off my booking", ("groom:small", 60, "$60")),
        ("groom:small+nails", "Cancel the nail trim", ("groom:small", 60, "$60")),
    ],
)
def test_a_caller_changes_a_bookings_size_or_add_ons_in_place(parlor, had, said, has):
    parlor.book("01-19 10:00", had, "jo", "Jane Doe", CALLER)
    call = parlor.call()
    assert has[2] in call.say(said).text
    call.say("Yes")
    assert booked(parlor) == [has] and parlor.bookings()[0].start_at == at("01-19 10:00")


@pytest.mark.parametrize(
    ("turns", "address", "start"),
    [
        (["I need to change the address on my appointment", "40 Elm Road, 20012"], "40 Elm Road, 20012", "01-19"),
        (["I gave you the wrong address, it's 9 Pine Street", "20001"], "9 Pine Street, 20001", "01-19"),
        (["The zip code on my booking is wrong, it's 20011"], "12 Oak Street, 20011", "01-19"),
        (["Please change my address to 9 Pine Street, 22201"], HOME, "01-19"),
        (["Move my appointment at 12 Oak Street to Wednesday at 10"], HOME, "01-20"),
    ],
)
def test_a_caller_changes_the_address_inside_the_area_and_staff_hear_of_it(vans, turns, address, start):
    vans.book("01-19 10:00", "repair", "sam", "Jane Doe", CALLER, address=HOME)
    call = vans.call()
    call.say(*turns)
    assert vans.bookings()[0].address == HOME
    if call.last.asked == "confirm":
        call.say("Yes")
    assert [(each.address, each.start_at) for each in vans.bookings()] == [(address, at(f"{start} 10:00"))]
    assert any("changed the address" in item.text for item in vans.inbox()) == (address != HOME)


def test_the_service_area_is_told(vans):
    call = vans.call()
    assert "any that starts with" in call.say("What areas do you cover?").text
    assert "outside the area" in call.say("Well, I'm in 20009, do you come there?").text and vans.inbox() == []


@pytest.mark.parametrize(
    ("answer", "agrees"), [("Yes please", True), ("No thanks", False), ("What are your hours?", False)]
)
def test_a_caller_is_asked_about_recall_texts_once(make_desk, answer, agrees):
    desk = make_desk(groomer(texts={"recalls": True}))
    call = desk.call()
    assert "due again" in call.say("A full groom for my pug on Tuesday at 10", "Jane Doe", "Yes").text
    assert desk.rows(Customer)[0].recalls_agreed_at is None
    assert call.say(answer).asked == "anything_else"
    assert bool(desk.rows(Customer)[0].recalls_agreed_at) == agrees
    assert desk.call().say("A full groom for my pug on Friday at 10", "Yes").asked == "anything_else"


def test_a_caller_asks_for_recall_texts_and_ends_them(make_desk):
    desk = make_desk(groomer(texts={"recalls": True}))
    desk.book("01-19 10:00", "groom:small", "jo", "Jane Doe", CALLER)
    desk.call("+12025550177").say("Can you text me when he's due again?", "Yes")
    assert desk.rows(Customer)[0].recalls_agreed_at is None and len(desk.inbox()) == 1
    desk.call().say("Can you text me when he's due again?", "Yes")
    assert desk.rows(Customer)[0].recalls_agreed_at
    desk.call().say("Please don't text me when he's due")
    assert desk.rows(Customer)[0].recalls_agreed_at is None


def test_two_pets_may_each_have_their_own_service(parlor):
    parlor.call().say(
        "A full groom for my labrador and just a nail trim for my pug on Tuesday at 10", "Jane Doe", "Yes"
    )
    assert [each.service for each in parlor.bookings()] == ["groom:large", "nails"]


@pytest.mark.parametrize(("said", "seats"), [("Can you change my booking to four seats?", 4), ("We're down to two", 2)])
def test_a_caller_gives_a_new_total_of_seats(make_desk, said, seats):
    desk = make_desk(studio())
    desk.book("01-14 18:00", "vinyasa", "ana", "Jane Doe", CALLER, seats=3)
    desk.call().say(said, "Yes")
    assert sum(each.seats for each in desk.bookings() if each.is_live) == seats


@pytest.mark.parametrize(
    "said", ["I need a new appointment for my labrador", "Book my dog an appointment for a nail trim"]
)
def test_a_further_booking_is_not_taken_for_a_change_to_the_one_they_have(parlor, said):
    parlor.book("01-19 10:00", "groom:small", "jo", "Jane Doe", CALLER)
    assert parlor.call().say(said).asked in ("service", "date_time")
