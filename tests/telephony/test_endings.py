import pytest

from receptionist.agent.inputs import Said
from receptionist.store.dialling import Dialling
from receptionist.telephony.twilio.webhooks import Webhooks
from tests.support.desk import CALLER, Desk


@pytest.fixture
def desk(tmp_path):
    desk = Desk(f"sqlite:///{tmp_path}/test.db")
    yield desk
    desk.database.close()


@pytest.fixture
def webhooks(desk):
    return Webhooks(desk.settings, desk.core.conversations, Dialling(desk.database), None)


@pytest.mark.parametrize("reply_began", [False, True])
def test_news_in_a_goodbye_is_spoken_after_the_stream_only_if_the_stream_never_began_it(desk, webhooks, reply_began):
    conversations = desk.core.conversations
    turn = conversations.start("voice", "CA1", CALLER)
    for words in ("I'd like a haircut on Tuesday at three", "Jane Doe", "yes, thanks, bye"):
        turn = conversations.take_turn(turn.conversation_id, Said(words), words)
    assert turn.wrote and turn.ended
    if reply_began:
        conversations.record_timing(turn.conversation_id, turn.number, {"reply": 0.5})

    twiml = str(webhooks.after_stream({"CallSid": "CA1"}))

    assert "<Hangup" in twiml
    assert ("You're booked" in twiml) != reply_began


def test_a_long_call_is_ended_with_a_goodbye_that_is_heard_and_not_by_a_late_repeat(desk, webhooks):
    call = {"CallSid": "CA1", "From": CALLER}
    first_answer = call | {"turn": "0", "SpeechResult": "I'd like a haircut"}
    webhooks.incoming_call(call)
    webhooks.gathered(first_answer)
    desk.clock.advance(hours=2)

    webhooks.gathered(first_answer)

    assert "I have to end this call" in str(webhooks.gathered(call | {"turn": "1", "SpeechResult": "Tuesday"}))
