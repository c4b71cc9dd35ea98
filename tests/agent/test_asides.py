"""Turns that do not answer the open question."""

import pytest

from tests.support.desk import CALLER, at, salon, team_salon

CUTS = [
    {"id": "womens", "name": "Women's haircut", "minutes": 45},
    {"id": "mens", "name": "Men's haircut", "minutes": 30},
    {"id": "kids", "name": "Kids' haircut", "minutes": 30},
    {"id": "checkup", "name": "Scalp check", "minutes": 30},
    {"id": "child_checkup", "name": "Child scalp check", "minutes": 15},
]


@pytest.fixture
def team(make_desk):
    return make_desk(team_salon())


@pytest.fixture
def barber(make_desk):
    return make_desk(salon(services=CUTS, staff=[{"id": "maria", "name": "Maria"}]))


def known(desk, when="01-15 13:00"):
    desk.book(when, name="Jane Doe", phone=CALLER)
    return desk.call(vouched=True)


def test_an_age_that_comes_with_the_name_makes_it_the_childs_service(barber):
    call = barber.call()
    call.say("A men's haircut on Friday at ten for my son", "it's Noah, he's eight", "yes")
    assert [(each.service, each.name) for each in barber.bookings()] == [("kids", "Noah")]


def test_a_childs_service_is_not_lost_when_the_yes_shortens_its_name(barber):
    call = barber.call()
    call.say("A child scalp check for my daughter on Friday at ten", "Ava Stone")
    assert call.say("yes a scalp check").text.startswith("Ava is booked")
    assert [each.service for each in barber.bookings()] == ["child_checkup"]


@pytest.mark.parametrize(("age", "service"), [("she's six", "child scalp"), ("she's sixteen", "for a scalp")])
def test_for_a_daughter_of_no_known_age_the_caller_is_asked_which(barber, age, service):
    call = barber.call()
    assert call.say("I'd like a scalp check for my daughter").asked == "service"
    assert service in call.say(age).text


def test_putting_it_off_frees_the_time_and_leaves_no_note(team):
    call = team.call()
    call.reach_read_back()
    assert call.say("let me talk it over at home and I'll call you back").asked == "anything_else"
    call.hang_up()
    assert (team.bookings(), team.inbox()) == ([], [])


def test_a_check_of_a_detail_is_answered_and_is_no_yes(team):
    call = team.call()
    call.reach_read_back()
    reply = call.say("is that with Maria")
    assert reply.text.startswith("That's what I have down.") and reply.asked == "confirm"
    assert "what I have down" not in call.say("and that's on Wednesday right").text
    assert [each.status for each in team.bookings() if each.status == "confirmed"] == []


def test_saying_the_time_back_starts_nothing(team):
    call = known(team)
    call.say("when is my appointment")
    assert call.say("friday the fifteenth at one lovely").asked == "anything_else"


def test_a_call_back_joins_the_question_that_staff_have(team):
    call = team.call()
    call.say("do you sell heated rollers")
    assert "ring you back" in call.say("okay so will somebody call me it's Pat Jones").text
    assert [(each.name, "rollers" in each.text) for each in team.inbox()] == [("Pat Jones", True)]


def test_an_instruction_reaches_staff_and_the_booking_goes_on(team):
    call = team.call()
    call.say("A haircut on Friday at ten")
    assert call.say("just so you know I use a wheelchair").asked == "name"
    assert "wheelchair" in team.inbox()[0].text


def test_a_further_service_goes_straight_after_the_booking_that_they_have(team):
    call = known(team)
    call.say("I have a haircut on Friday, can you do a blowout too", "yes")
    first, second = team.bookings()
    assert (second.service, second.start_at) == ("blowout", first.end_at)


def test_a_death_is_met_with_sympathy_once(team):
    call = known(team)
    assert call.say("I need to cancel Friday, my husband passed away").text.startswith("I'm very sorry")
    assert "sorry" not in call.say("yes, the funeral is that week").text.replace("Sorry", "")


def test_the_person_and_day_of_a_question_carry_into_the_booking(team):
    call = team.call()
    call.say("is James working on Friday")
    text = call.say("great, can I get a haircut").text
    assert "James" in text and "Friday" in text


@pytest.mark.parametrize("story", ["for my sister's wedding", "before my son's graduation"])
def test_a_relative_in_a_story_is_not_whom_it_is_for(team, story):
    call = team.call()
    call.say(f"A blowout on Friday at ten {story}", "Jane Doe")
    assert call.say("yes").text.startswith("You're booked")


def test_two_pets_are_two_appointments_but_a_couple_has_one(team):
    call = team.call()
    call.say("A haircut on Friday at ten", "Dana and Chris Webb", "yes")
    assert [each.name for each in team.bookings()] == ["Dana Webb"]
    assert "2 appointments" in call.say("my two dogs both need a blowout on Tuesday at ten").text


def test_sooner_is_an_earlier_day(team):
    assert "today" in known(team, "01-26 13:00").say("can I move my appointment to anything sooner").text


def test_a_parent_who_comes_with_a_child_is_not_booked_as_one(barber):
    call = barber.call()
    assert call.say("My daughter and I both need haircuts on Friday at ten").asked == "service"
    call.say("a women's", "I'm Rachel and she's Maya", "yes")
    assert [(each.service, each.name) for each in barber.bookings()] == [("womens", "Rachel"), ("kids", "Maya")]


def test_a_service_added_during_a_move_does_not_replace_the_one_that_is_moved(team):
    call = known(team)
    call.say("move my haircut to Tuesday at ten", "and can I get a blowout too", "yes", "yes")
    assert [(each.service, each.start_at) for each in team.bookings()] == [
        ("haircut", at("01-19 10:00")),
        ("blowout", at("01-19 10:30")),
    ]


def test_two_bookings_are_moved_one_at_a_time_each_with_its_own_yes(team):
    team.book("01-15 14:00", name="Tim Doe", phone=CALLER)
    call = known(team)
    call.say("I need to move both of our appointments", "Tuesday, same time", "yes")
    assert [each.start_at for each in team.bookings()] == [at("01-15 14:00"), at("01-19 13:00")]
    call.say("yes")
    assert [each.start_at for each in team.bookings()] == [at("01-19 13:00"), at("01-19 14:00")]


def test_a_grumble_about_the_price_does_not_end_the_call(team):
    assert team.call().say("how much is a haircut", "that's more than I expected").follow == "listen"


@pytest.mark.parametrize("story", ["before I get my kids", "I have to pick up my son at three, he's six"])
def test_a_child_in_a_story_does_not_change_the_service(barber, story):
    call = barber.call()
    call.say("I'd like a women's haircut", f"Friday at ten, {story}", "Jo March", "yes")
    assert [each.service for each in barber.bookings()] == ["womens"]


def test_rebooking_at_a_cancellations_read_back_is_a_move(team):
    call = known(team)
    call.say("cancel my appointment", "well I'd like to book Tuesday at ten", "yes")
    assert [each.start_at for each in team.bookings()] == [at("01-19 10:00")]


def test_the_hours_that_they_can_do_still_hold_when_their_time_is_taken(team):
    team.book("01-15 15:00", staff="maria")
    text = team.call().say("A haircut with Maria on Friday, after three", "three o'clock").text
    assert "3:30" in text and "2:" not in text


@pytest.mark.parametrize(
    "words",
    ["yeah I want one for Friday", "yes book the other time", "yes the same for Thursday", "yes I need one for my son"],
)
def test_a_correction_that_sounds_like_a_further_booking_is_no_consent(team, words):
    call = team.call()
    call.reach_read_back()
    call.say(words)
    assert [each for each in team.bookings() if each.status == "confirmed"] == []


def test_a_pet_is_booked_under_its_owner(team):
    call = team.call()
    assert call.say("A blowout for my dog Max on Friday at ten").asked == "name"
    assert call.say("the dog's name is Max").text == "Yours, please."
    call.say("Sara Lee", "yes")
    assert [each.name for each in team.bookings()] == ["Sara Lee"]


def test_rebooking_later_starts_no_move(team):
    call = known(team)
    assert call.say("cancel my appointment", "yes", "thank you, I'll reschedule later").asked == "anything_else"


def test_a_day_that_is_not_the_one_in_hand_is_never_confirmed(team):
    call = team.call()
    call.say("A haircut on Monday")
    assert "what I have down" not in call.say("that's the haircut on Friday, right?").text


def test_a_call_back_that_is_asked_of_staff_drops_no_booking(team):
    call = team.call()
    call.say("A haircut on Friday at ten")
    assert "haven't changed anything" not in call.say("oh and ask Maria to call back").text


def test_a_car_that_died_gets_no_condolence(team):
    assert "loss" not in team.call().say("she died on the highway so I need to cancel").text
