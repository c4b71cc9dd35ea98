import httpx

from receptionist.conversations.turns import Turn
from receptionist.simulator.twiml import CALL_VERBS, read_verbs, words_in
from receptionist.telephony.twilio.twiml import CallTwiml


def question(*parts, vocabulary=(), country="US", **details):
    twiml = CallTwiml("https://desk.example.com", country).question(Turn("c", 4, parts, "open", **details), vocabulary)
    return read_verbs(httpx.Response(200, headers={"content-type": "text/xml"}, content=str(twiml)), CALL_VERBS)


def test_words_stay_words():
    (gather,) = question("Cut & Colour\x00</Say><Dial>1</Dial>")
    assert [words_in(verb) for verb in gather] == ["Cut & Colour </Say><Dial>1</Dial>"]


def test_news_of_a_change_cannot_be_talked_over():
    say, gather = question("You are booked.", "Anything else?", wrote=True)
    assert (words_in(say), words_in(gather)) == ("You are booked.", "Anything else?")


def test_hints_keep_within_twilios_limits():
    (gather,) = question("Hello?", vocabulary=["cut, wash", "a" * 101, *map(str, range(600))])
    hints = gather.get("hints").split(",")
    assert len(hints) == 500 and "cut wash" in hints


def test_the_turn_sets_pace_patience_and_keys():
    (usual,) = question("Hello?")
    (gather,) = question("Hello?", pace="slow", patient=True, keypad_digits=11, country="GB")
    assert usual.find("Say/prosody") is None and gather.find("Say/prosody").text == "Hello?"
    assert int(gather.get("timeout")) > int(usual.get("timeout"))
    assert (gather.get("numDigits"), gather.get("language")) == ("11", "en-GB")
