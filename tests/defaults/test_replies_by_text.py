import pytest

from receptionist.jobs.missed_texts import MissedTexts
from receptionist.language.en.text_replies import is_automatic, wish_to_stop
from receptionist.notifications.sms import TwilioSms
from receptionist.simulator.messages import Message
from receptionist.store.tables import Conversation, PhoneLine
from receptionist.tools.reminders import may_want_to_cancel
from tests.jobs.test_waitlist import ANA, BEN, cancel, two_waiting
from tests.support.desk import CALLER, at, salon

REACTIONS = [
    "Liked “{}”",
    'Loved "{}"',
    "Laughed at “{}”",
    "Removed a like from “{}”",
    "Reacted 🙏 to “{}”",
    "\u200a\u200b👍\u200b to “\u200a{}\u200a”\u200a",
    'Reacted with ❤️ to "{}"',
    "Le gustó “{}”",
    "A ajouté un « J’aime » à « {} »",
    "„{}“ gefällt mir",
    "赞了“{}”",
    "「{}」に“いいね”と応答",
    "{}",
]
AUTOMATIC = [
    "I’m driving with Focus turned on. I’ll see your message when I get where I’m going.",
    "(I’m not receiving notifications. If this is urgent, reply “urgent” to send a notification through.)",
    "I'm driving - Sent from My Car",
    "Auto-Reply: away until Monday",
    "I am out of the office until 4 March and will respond when I return.",
    "Thanks for texting Acme Dental! We're closed, and will get back to you soon.",
    "This number does not accept text messages.",
    "Free Msg: Unable to send message - Message Blocking is active.",
]


def reminded(desk, phone=CALLER, name="Pat Lee", when="01-15 15:00"):
    booking = desk.book(when, phone=phone, name=name)
    desk.sent()
    return booking, desk.sent(phone, by=when.replace("-15", "-14"))[-1]


def test_no_reaction_or_automatic_reply_is_read_as_words_and_the_one_then_confirms(desk):
    _, reminder = reminded(desk)
    for body in [*(each.format(reminder) for each in REACTIONS), f"Gefällt „{reminder[:40]}…“", *AUTOMATIC]:
        assert desk.text(body) == "", body
    assert desk.inbox() == desk.rows(Conversation) == []
    assert "confirmed" in desk.text("1")
    assert [(each.status, bool(each.acknowledged_at)) for each in desk.bookings()] == [("confirmed", True)]


def test_a_reaction_to_a_read_back_is_no_consent_and_words_under_a_quotation_are_heard(desk):
    _, reminder = reminded(desk)
    read_back = desk.text("Please cancel my appointment")
    assert desk.text(f"Liked “{read_back}”") == desk.text(f"Le encantó “{read_back}”") == ""
    assert len(desk.bookings()) == 1
    desk.text("No")
    assert "confirmed" in desk.text(f"“{reminder}”\n1")


@pytest.mark.parametrize(
    "words",
    [
        "I'm driving, running 10 minutes late",
        "I'm out of the office on Friday, can I come then?",
        "Sorry I'm in a meeting, please cancel",
        "My car is an automatic, is that ok?",
        "Please focus on the fringe",
        "I'm out of the office on Tuesday so the morning works",
        "Sorry my phone was on do not disturb mode, yes I'm coming",
    ],
)
def test_a_person_who_sounds_like_a_machine_is_heard(words):
    assert not is_automatic(words)


@pytest.mark.parametrize(
    ("wish", "texts"),
    {
        "plain": "STOP thanks|opt out|Opt-out|Please stop texting me reminders|stop pls|STOP STOP STOP|unsubscribe me|"
        "Stop please, thank you!|I'd rather not get texts|Don't text me, call me instead|"
        "Don't text me again|no more texts please|I don't want any more reminders|take me off your list|"
        "Can you stop sending these messages?|remove me|Stop 🛑|cancel the reminders|leave me alone|do not text me",
        "doubtful": "too many texts|wrong number|stop it|Why do I keep getting these messages?|who is this? stop",
        None: "can I stop by at 3?|stop my weekly appointments|cancel please|take me off the waitlist|"
        "I want to opt out of the color|"
        "please don't stop texting me|Is there a bus stop|what time do you end?|I didn't get a text|"
        "Cancel my appointment and text me|I need to quit work early so 4 is fine|no thanks|can you send me a reminder",
    }.items(),
)
def test_what_counts_as_a_request_to_stop(wish, texts):
    assert {text: wish_to_stop(text) for text in texts.split("|")} == dict.fromkeys(texts.split("|"), wish)


def test_a_plain_request_to_stop_is_an_opt_out_until_start(desk):
    for hour, words in enumerate(["STOP thanks", "opt out", "Please stop texting me reminders"], start=10):
        phone = f"+120255501{hour}"
        desk.book(f"01-15 {hour}:00", phone=phone)
        desk.sent()
        assert "will not text you again" in desk.text(words, phone)
    assert desk.text("Yes", phone) == ""
    assert [len(desk.sent(f"+120255501{hour}", by="01-14 13:00")) for hour in (10, 11, 12)] == [1, 1, 1]
    assert len(desk.bookings()) == 3
    desk.text("START", phone)
    assert desk.text("When are you open?", phone)


def test_a_request_beside_an_opt_out_reaches_staff_and_no_cap_hides_an_opt_out(serve):
    desk = serve(salon(texts={"max_per_number_per_day": 1}))
    booking = desk.book("01-15 15:00", phone=CALLER)
    desk.text("When are you open?")
    assert desk.text("Stop texting me and cancel my appointment") == ""
    assert desk.rows(PhoneLine)[0].opted_out_at
    assert [(item.booking_id, "cancel my" in item.text) for item in desk.inbox()] == [(booking.id, True)]


@pytest.mark.parametrize(("answer", "texts"), [("no", 2), ("yes", 1), ("seriously, too many texts", 1)])
def test_in_doubt_we_ask_once_and_send_nothing_meanwhile(desk, answer, texts):
    desk.book("01-15 15:00", phone=CALLER)
    desk.sent()
    assert "should we stop" in desk.text("too many texts")
    assert len(desk.sent(by="01-14 15:00")) == 1
    assert "should we stop" not in desk.text(answer)
    assert len(desk.sent()) == texts


def test_cancel_to_a_reminder_has_staff_ring_them_and_marks_that_booking(serve):
    desk = serve(salon(privacy={"discreet": True}))
    desk.book("01-14 16:00", phone=CALLER, notify=False)
    booking, _ = reminded(desk)
    assert desk.text("CANCEL") == desk.text("Cancel") == ""
    (item,) = desk.open_items()
    assert (item.name, item.phone, item.booking_id) == ("Pat Lee", CALLER, booking.id)
    assert "Ring them" in desk.page("/inbox")
    with desk.database.read() as work:
        assert may_want_to_cancel(work, [each.id for each in desk.bookings()]) == {booking.id}
    cancel(desk, booking)
    assert desk.open_items() == []


def test_an_offer_that_the_carrier_refuses_goes_to_the_next_and_staff_hear_whose_it_was(desk):
    cancel(desk, two_waiting(desk))
    assert len(desk.sent(ANA)) == 1 and desk.sent(BEN) == []
    desk.report(ANA, "undelivered", 30007)
    assert "has come free" in desk.sent(BEN)[0]
    assert [(item.name, item.phone) for item in desk.inbox()] == [("Ana Ruiz", ANA)]
    assert desk.page("/waitlist").count("Offered") == 1
    assert "you are booked" in desk.text("1", BEN)


def test_somebody_who_rings_about_their_offer_can_book_the_time_that_is_held_for_them(desk):
    cancel(desk, two_waiting(desk))
    desk.sent()
    other = desk.carrier.dial(BEN)
    assert other.say("A haircut with Maria on Tuesday at 3 pm").asked == "offer_alternative"
    desk.at_the_read_back(phone=ANA).say("Yes")
    assert [each.start_at for each in desk.bookings()] == [at("01-19 15:00")]
    assert "Ana" not in desk.page("/waitlist") and desk.sent(BEN, by="01-13 12:00") == []


def test_every_text_that_cannot_be_answered_reaches_staff_in_one_item(desk):
    desk.text("STOP")
    for words in ("Can I move to Friday?", "Or else Monday"):
        desk.text(words)
    assert [item.text.endswith("Friday?\nOr else Monday") for item in desk.inbox()] == [True]


def test_texts_that_came_while_the_server_was_down_are_found_in_the_carriers_log(desk):
    catch_up = MissedTexts(desk.database, desk.core.business, TwilioSms(desk.settings).received).catch_up
    catch_up()
    desk.clock.advance(minutes=5)
    desk.text("When are you open?", BEN)
    for phone, body in ((CALLER, "I can't make it today"), (ANA, "please stop texting me"), (BEN, "STOP")):
        desk.carrier.texts.received.append(Message(desk.carrier.account.phone_number, body, sender=phone))
    for message in desk.carrier.texts.received:
        message.created = desk.clock()
    desk.text("START", BEN)
    for _ in range(2):
        desk.clock.advance(minutes=10)
        catch_up()
    assert [(item.phone, "make it today" in item.text) for item in desk.inbox()] == [(CALLER, True)]
    assert [line.number for line in desk.rows(PhoneLine) if line.opted_out_at] == [ANA]


def test_any_plain_yes_confirms_a_reminder_and_a_condition_does_not(desk):
    plain = ["👍", "Yes 👍", "yep", "Yes thanks", "1 thanks", "1, see you Friday", "Yes. Is there parking?"]
    others = ["1 pm works better", "yes but can I come at 4", "1 but can I come at 4", "Yes, cancel it"]
    phones = {words: f"+1202555016{index:x}".replace("16a", "170") for index, words in enumerate(plain + others)}
    for index, phone in enumerate(phones.values()):
        desk.book(f"01-15 {10 + index // 2}:{3 * (index % 2)}0", phone=phone)
    desk.sent(by="01-14 16:00")
    replies = [desk.text(words, phone) for words, phone in phones.items()]
    assert [bool(each.acknowledged_at) for each in desk.bookings()] == [words in plain for words in phones]
    assert "park" in replies[len(plain) - 1]


@pytest.mark.parametrize(
    "texts", ["1 thanks", "I'll take it", "Yes, book it", "Hello?|Yes, book it", "I want to book|1"]
)
def test_an_offer_is_taken_by_any_plain_yes_even_after_other_words(desk, texts):
    cancel(desk, two_waiting(desk))
    desk.sent()
    reply = [desk.text(words, ANA) for words in texts.split("|")][-1]
    assert "you are booked" in reply and "?" not in reply
    assert [each.name for each in desk.bookings()] == ["Ana Ruiz"]
