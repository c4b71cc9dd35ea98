"""With a model that uses all the time that it is given, on virtual time."""

import pytest

from receptionist.call import events
from tests.call.timeline import Timeline, turn

ANSWER = "Sorry, say that again?"


class WithAHangingModel(Timeline):
    def _perform(self, actions):
        for action in actions:
            if isinstance(action, events.TakeTurn):
                self.agent_seconds = action.input.spare_seconds + 0.05
        super()._perform(actions)


@pytest.mark.parametrize("recognition_seconds", [0.25, 1.8])
@pytest.mark.parametrize(("asked", "meaning"), [("open", {}), ("open", {"unfinished": True}), ("confirm", {})])
def test_the_answer_itself_begins_within_two_and_a_half_seconds(asked, meaning, recognition_seconds):
    call = WithAHangingModel(turn("Yes?", asked=asked), turn(ANSWER))
    call.recognition_seconds, call.synthesis_seconds = recognition_seconds, 0.1
    call.listen_to("Yes?")
    call.wait(0.5)
    call.say("My fringe.", unsure=True, **meaning)
    fell_silent = call.now
    call.wait_until(lambda: len(call.sent) > 1)
    assert call.sent[1].startswith("Sorry")  # and so it queues behind no holding phrase
    assert 1.5 < call.now - fell_silent <= 2.45
