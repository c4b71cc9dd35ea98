"""The loop with the real models, on a line that plays everything at once and sends no frames in silence."""

import asyncio
import sqlite3
import threading

import pytest
from sqlalchemy.exc import OperationalError

from receptionist.agent.inputs import HungUp, Pressed
from receptionist.call import run_call
from receptionist.call.transport import Audio, Closed, Key, Played
from receptionist.conversations import apologies
from receptionist.conversations.recent_changes import Change
from receptionist.language.meaning import Meaning
from receptionist.language.phrasing import Words
from receptionist.monitoring.logs import current_conversation
from receptionist.monitoring.metrics import PROCESS
from receptionist.settings import Settings
from receptionist.speech import load_speech
from receptionist.speech.clauses import split_clauses
from receptionist.speech.codec import encode_mulaw, silence
from tests.call.timeline import turn

pytestmark = pytest.mark.speech


@pytest.fixture(scope="module")
def speech():
    speech = load_speech(Settings(_env_file=None))
    yield speech
    speech.close()


class InstantLine:
    """Answers the first mark with what the caller does."""

    def __init__(self, *answer):
        self.incoming = asyncio.Queue()
        self.answer = list(answer)
        self.marks = 0

    async def receive(self):
        return await self.incoming.get()

    async def play(self, mulaw):
        assert mulaw

    async def mark(self, name):
        self.marks += 1
        for received in [Played(name), *self.answer]:
            self.incoming.put_nowait(received)
        self.answer = []

    async def clear(self):
        pass


class Desk:
    def __init__(self, answer=lambda: turn("Goodbye.", follow="hang_up")):
        self.answer = answer
        self.inputs = []
        self.timings = []
        self.apologies = []
        self.change = None

    def take_turn(self, conversation_id, what, request_key):
        self.inputs.append(what)
        return self.answer()

    def understand(self, conversation_id, text):
        return Meaning()

    def record_timing(self, conversation_id, turn_number, stages):
        self.timings.append(stages)

    def change_made_by(self, request_key):
        return self.change

    def note_apology(self, conversation_id, did, request_key, words):
        self.apologies.append((did, words))

    def vocabulary(self, language):
        return ("Haircut",)

    def customer_names(self):
        return []


def call(line, desk, speech):
    async def run():
        await asyncio.wait_for(run_call(line, turn("How can I help?"), desk, speech), 60)
        assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(run())


def spoken(speech, text):
    return Audio(silence(0.5) + encode_mulaw(speech.voice.speak(text)))


def test_speech_is_recognised_answered_and_timed(speech):
    line, desk = InstantLine(spoken(speech, "I would like a haircut.")), Desk()
    call(line, desk, speech)
    (said,), (stages,) = desk.inputs, desk.timings
    assert "haircut" in said.text.lower() and said.heard == 1
    assert line.marks >= 2
    assert stages.keys() == {"end_of_turn", "silence_needed", "recognition", "agent", "voice", "reply"}


def test_a_stream_is_counted_and_its_threads_know_their_conversation(speech):
    def replies():
        return PROCESS.get_sample_value("receptionist_reply_seconds_count", {"mode": "stream", "stage": "voice"}) or 0

    def answer():
        seen.append((current_conversation(), PROCESS.get_sample_value("receptionist_live_streams")))
        return turn("Goodbye.", follow="hang_up")

    seen, before = [], replies()
    call(InstantLine(spoken(speech, "I would like a haircut.")), Desk(answer), speech)
    assert seen == [(turn("").conversation_id, 1)] and replies() == before + 1


def test_words_just_before_a_hang_up_are_recognised(speech):
    desk = Desk()
    call(InstantLine(spoken(speech, "Yes please, that would be great."), Closed(hung_up=True)), desk, speech)
    (last,) = desk.inputs
    assert isinstance(last, HungUp) and last.text.startswith("Yes")


def test_a_failed_turn_gets_the_apology_and_its_message_stays_out_of_the_log(speech, caplog):
    line, desk = InstantLine(Key("1")), Desk(lambda name="Jane Doe": int(name))
    call(line, desk, speech)
    assert desk.inputs == [Pressed("1", heard=1)]
    assert line.marks == 1 + len(split_clauses(Words("spoken", "US")("trouble")))
    assert "ValueError" in caplog.text and "invalid literal" not in caplog.text


def test_the_apology_for_a_lost_database_is_handed_on_for_the_transcript(speech):
    def disk_is_full():
        raise OperationalError("COMMIT", None, sqlite3.OperationalError())

    desk = Desk(disk_is_full)
    call(InstantLine(Key("1")), desk, speech)
    assert desk.apologies == [(Pressed("1", heard=1), Words("spoken", "US")("trouble"))]


def test_a_turn_that_fails_after_its_commit_tells_the_news(speech):
    line, desk = InstantLine(Key("1")), Desk(lambda: 1 / 0)
    desk.change = Change(turn("Booked.", follow="hang_up"), is_committed=True, is_in_doubt=False)
    call(line, desk, speech)
    assert line.marks == 2 and not desk.apologies


def test_a_commit_in_doubt_is_said_to_be(speech):
    desk = Desk(lambda: 1 / 0)
    desk.change = Change(turn("Booked."))
    call(InstantLine(Key("1")), desk, speech)
    assert desk.apologies == [(Pressed("1", heard=1), apologies.spoken("en", in_doubt=True))]


def test_a_stream_that_dies_waits_for_the_commit_under_way(speech):
    entered, release = threading.Event(), threading.Event()
    line, desk = InstantLine(Key("1")), Desk(lambda: (entered.set(), release.wait(30), turn("Done."))[-1])

    async def run():
        running = asyncio.create_task(run_call(line, turn("How can I help?"), desk, speech))
        await asyncio.to_thread(entered.wait, 30)
        line.incoming.put_nowait(Closed())
        for _ in range(100):
            await asyncio.sleep(0)
        returned_early = running.done()
        release.set()
        await running
        return returned_early

    assert not asyncio.run(run())
    assert desk.inputs == [Pressed("1", heard=1)]
