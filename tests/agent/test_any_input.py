"""Whatever callers do, they get a reply, and nothing changes without a read-back."""

from hypothesis import given, settings
from hypothesis import strategies as st

from receptionist.agent.inputs import Pressed, Said, Silence, TransferFailed
from tests.support.desk import CALLER

LINES = [
    *("a haircut", "cut and color", "with James", "not Maria", "anyone", "my usual", "for my son Leo", "Jane Doe"),
    *("Tuesday", "at three", "Friday at 10", "next week", "not Monday", "February 30th", "in a year", "the earliest"),
    *("anything earlier?", "later", "the second one", "none of those", "a different day", "an hour later"),
    *("yes", "yes", "yes", "no", "no wait", "I don't know", "the time is wrong", "the name is wrong", "202 555 0177"),
    *("cancel my appointment", "move it", "when is my appointment?", "123456", "I'm running late", "leave a message"),
    *("how much is it?", "when is James in?", "never mind", "start over", "hold on", "say that again", "a person"),
]
moves = st.one_of(
    st.builds(
        Said, st.sampled_from(LINES), st.sampled_from([None, None, None, 0, 2]), st.sampled_from([False] * 5 + [True])
    ),
    st.builds(Said, st.lists(st.sampled_from(LINES), min_size=2, max_size=4).map(" ".join)),
    st.builds(Said, st.text(st.characters(), max_size=40)),
    st.builds(Pressed, st.sampled_from(["1", "1", "2", "5", "9", "0", "*", "2025550177"])),
    st.sampled_from([Silence(), TransferFailed()]),
)


def calendar(desk):
    return [(booking.id, booking.revision) for booking in desk.bookings()]


@settings(max_examples=60)
@given(st.sampled_from([CALLER, None]), st.sampled_from(["voice", "chat"]), st.lists(moves, min_size=8, max_size=16))
def test_every_turn_is_answered_and_only_a_read_back_leads_to_a_change(desk, phone, channel, turns):
    if not desk.bookings():
        desk.book("01-19 15:00", name="Jane Doe", phone=CALLER)
    call = desk.call(phone, channel)
    asked = [call.last.asked]
    for did in turns:
        before = calendar(desk)
        reply = call.do(did)
        assert reply.text.strip() and "{" not in "".join(reply.parts[-1:])
        assert reply.wrote == (calendar(desk) != before)
        assert not reply.wrote or "confirm" in asked[-2 if getattr(did, "continues", False) else -1 :]
        asked.append(reply.asked)
        if reply.ended:
            break


def test_a_very_long_utterance_gets_a_reply(call):
    assert call.say("três 三 " * 50_000).asked == "open"
