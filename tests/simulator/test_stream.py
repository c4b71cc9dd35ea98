import base64
import json
import queue
import threading
import wave

import numpy as np
import pytest
from websockets.sync.client import connect
from websockets.sync.server import serve

from receptionist.simulator import CarrierError
from receptionist.simulator.stream import MediaStream, read_message

TONE = (0.3 * np.cos(np.arange(1600) * 0.3)).astype(np.float32)


class Line:
    """A simulated stream, with the server's end of it in the test's hands."""

    def __init__(self, stream, socket):
        self.stream, self.socket = stream, socket

    def send(self, event, **content):
        self.socket.send(json.dumps({"event": event, "streamSid": self.stream.sid, **content}))

    def play(self, seconds, mark):
        self.send("media", media={"payload": base64.b64encode(b"\x20" * int(8000 * seconds)).decode()})
        self.send("mark", mark={"name": mark})

    def read_until(self, event):
        messages = [json.loads(self.socket.recv(5))]
        while messages[-1]["event"] != event:
            messages.append(json.loads(self.socket.recv(5)))
        return messages


@pytest.fixture
def open_line():
    sockets, done, lines = queue.Queue(), threading.Event(), []

    def hold(socket):
        sockets.put(socket)
        done.wait()

    def open_line(**options):
        client = connect(f"ws://127.0.0.1:{server.socket.getsockname()[1]}", proxy=None, close_timeout=0.2, legacy=True)
        lines.append(Line(MediaStream(client, "AC1", "CA1", {"token": "abc"}, **options), sockets.get(timeout=5)))
        return lines[-1]

    with serve(hold, "127.0.0.1", 0, max_queue=None) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield open_line
        for line in lines:
            line.stream.close()
        done.set()


def test_a_stream_opens_with_connected_and_start_and_counts_in_strings(open_line):
    connected, start, media = open_line().read_until("media")
    assert connected["event"] == "connected"
    assert start["start"]["customParameters"] == {"token": "abc"}
    assert (media["sequenceNumber"], media["media"]["chunk"], media["media"]["timestamp"]) == ("2", "1", "20")
    assert base64.b64decode(media["media"]["payload"]) == b"\xff" * 160


def test_a_mark_comes_back_only_after_its_audio_has_played(open_line):
    line = open_line()
    line.play(0.4, "first")
    messages = line.read_until("mark")
    assert messages[-1]["mark"] == {"name": "first"}
    assert sum(message["event"] == "media" for message in messages) >= 19


def test_clear_drops_the_audio_and_returns_every_mark(open_line):
    line = open_line()
    line.play(30, "first")
    line.play(30, "second")
    line.send("clear")
    assert [line.read_until("mark")[-1]["mark"]["name"] for _ in range(2)] == ["first", "second"]
    assert line.stream.reply_seconds < 30


def test_with_gaps_only_speech_is_sent(open_line):
    line = open_line(gaps_in_silence=True)
    line.stream.wait_until(lambda: line.stream.quiet_seconds > 0.1, 5)
    line.stream.speak(np.concatenate([TONE, np.zeros(800, np.float32)]))
    line.stream.close()
    assert sum(message["event"] == "media" for message in line.read_until("stop")) == 10


def test_a_stream_can_close_without_stop(open_line):
    line = open_line()
    line.stream.close(send_stop=False)
    assert "stop" not in [json.loads(frame)["event"] for frame in line.socket]


def test_both_sides_and_the_wait_for_a_reply_are_recorded(open_line, tmp_path):
    line = open_line()
    line.stream.speak(TONE)
    assert line.stream.timings[0].seconds is None
    line.play(0.2, "reply")
    line.read_until("mark")
    assert line.stream.timings[0].seconds > 0
    line.stream.save_wav(tmp_path / "call.wav")
    with wave.open(str(tmp_path / "call.wav")) as recording:
        samples = np.frombuffer(recording.readframes(10**6), "<i2")
    assert 3100 < np.count_nonzero(samples) <= 3200


def test_an_invalid_message_fails_the_call(open_line):
    line = open_line()
    line.send("clear", reason="barge-in")
    with pytest.raises(CarrierError, match="31951"):
        line.stream.wait_until(lambda: False, 5)


@pytest.mark.parametrize(
    "frame",
    [
        b"\xff\xff",
        "not json",
        '{"event": "stop", "streamSid": "MZ1"}',
        '{"event": "clear"}',
        '{"event": "clear", "streamSid": "MZ2"}',
        '{"event": "media", "streamSid": "MZ1", "media": {"payload": "//8=", "track": "outbound"}}',
        '{"event": "media", "streamSid": "MZ1", "media": {"payload": "UklGRgAA"}}',
        '{"event": "media", "streamSid": "MZ1", "media": {"payload": "?"}}',
        '{"event": "mark", "streamSid": "MZ1", "mark": {"name": 3}}',
    ],
)
def test_only_exact_messages_are_taken(frame):
    with pytest.raises(CarrierError, match="3195"):
        read_message(frame, "MZ1")
