"""The real SDK against a loopback provider that refuses what OpenAI's audio API would."""

import io
import json
import struct
import threading
import wave
from contextlib import suppress
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from receptionist.monitoring.circuit_breaker import FAILURES_BEFORE_REST, REST_SECONDS
from receptionist.settings import Settings, SettingsError, load_settings
from receptionist.speech import Speech
from receptionist.speech.codec import decode_mulaw, encode_mulaw
from receptionist.speech.engines import Hint, Transcript
from receptionist.speech.hosted import Breaker, Engines, hosted_first
from receptionist.speech.phrase_cache import PhraseCache
from receptionist.speech.pool import Priority

HOSTED_HERTZ, LOCAL_HERTZ = 440, 1000
NAMES = ("Haircut", "Colour", "Maria")


def tone(hertz, seconds=0.5, rate=8000):
    return (0.3 * np.sin(2 * np.pi * hertz * np.arange(int(seconds * rate)) / rate)).astype(np.float32)


def streamed_wav(samples, rate):
    """Its lengths are unknown when the header is sent."""
    header = b"RIFF\xff\xff\xff\xffWAVEfmt " + struct.pack("<IHHIIHH", 16, 1, 1, rate, 2 * rate, 2, 16)
    return header + b"data\xff\xff\xff\xff" + (samples * 32767).astype("<i2").tobytes()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        provider, body = self.server, self.rfile.read(int(self.headers["content-length"]))
        provider.headers.append(self.headers)
        provider.arrived.release()
        with suppress(ConnectionError):
            try:
                kind, answer = {"/v1/audio/transcriptions": self.transcribe, "/v1/audio/speech": self.speak}[self.path](
                    body
                )
            except (AssertionError, KeyError, wave.Error):
                return self.answer(400, "application/json", b'{"error": {"message": "invalid request"}}')
            match provider.fault:
                case "hangs":
                    provider.released.wait()
                case "drops":
                    pass
                case "trickles":
                    self.answer(200, kind, b"", length=10_000)
                    while not provider.released.wait(0.02):
                        self.wfile.write(b" ")
                case "error as success":
                    self.answer(200, "application/json", b'{"error": {"message": "no credit"}}')
                case "web page":
                    self.answer(200, "text/html", b"<html>Sign in</html>")
                case int(status):
                    self.answer(status, "application/json", b'{"error": {"message": "Dana Reed"}}')
                case None:
                    self.answer(200, kind, answer)

    def transcribe(self, body):
        form = BytesParser(policy=HTTP).parsebytes(f"Content-Type: {self.headers['content-type']}\n\n".encode() + body)
        parts = {part.get_param("name", header="content-disposition"): part for part in form.iter_parts()}
        file = parts.pop("file")
        assert file.get_filename().endswith(".wav") and file.get_content_type() == "audio/wav"
        with wave.open(io.BytesIO(file.get_payload(decode=True))) as wav:
            assert wav.getnframes() / wav.getframerate() >= 0.1
        fields = {name: part.get_payload(decode=True).decode() for name, part in parts.items()}
        assert set(fields) <= {"model", "response_format", "prompt", "language", "languages[]"}
        assert fields["model"] == "ears" and not {"language", "languages[]"} <= set(fields)
        self.server.fields.append(fields)
        return "application/json", json.dumps({"text": self.server.transcript}).encode()

    def speak(self, body):
        fields = json.loads(body)
        assert set(fields) <= {"model", "voice", "input", "response_format", "speed"}
        assert fields["model"] == "mouth" and fields["voice"] and fields["response_format"] == "wav"
        assert 0 < len(fields["input"]) <= 4096 and 0.25 <= fields.get("speed", 1) <= 4
        self.server.fields.append(fields)
        return "audio/wav", streamed_wav(np.pad(tone(HOSTED_HERTZ, rate=self.server.rate), 9000), self.server.rate)

    def answer(self, status, kind, body, length=None):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(length or len(body)))
        self.send_header("Location", self.path)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Local:
    identity = "local"
    uses_drafts = False

    def transcribe(self, samples, hint):
        return Transcript("local words")

    def speak(self, text, pace="normal"):
        return tone(LOCAL_HERTZ)


@pytest.fixture
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.fault, server.transcript, server.rate = None, " Hosted words.", 24000
        server.headers, server.fields = [], []
        server.arrived, server.released = threading.Semaphore(0), threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def make_speech(provider, tmp_path):
    made = []

    def make(**changes):
        url = f"http://127.0.0.1:{provider.server_port}/v1"
        values = {"transcription_base_url": url, "transcription_model": "ears", "transcription_deadline_seconds": 5}
        values |= {"tts_base_url": url, "tts_model": "mouth", "tts_voice": "ann", "tts_deadline_seconds": 5}
        local = Engines(Local(), Local(), PhraseCache(tmp_path, Local.identity), 1)
        engines = hosted_first(Settings(_env_file=None, **values | changes), local, tmp_path)
        made.append(Speech(engines.recogniser, engines.voice, None, engines.cache, engines.workers))
        return made[-1]

    yield make
    provider.released.set()
    for speech in made:
        speech.close()


def start_hearing(speech, vocabulary=(), seconds=0.5):
    return speech.recognise(encode_mulaw(tone(300, seconds)), Hint(vocabulary), "call", Priority.WAITED_FOR).future


def hear(speech, **options):
    return start_hearing(speech, **options).result(10).text


def pitch(speech, text="Good morning.", pace="normal"):
    samples = decode_mulaw(speech.synthesise(text, pace, "call", Priority.WAITED_FOR).result(10))
    assert len(samples) < 0.6 * 8000
    return pytest.approx(np.abs(np.fft.rfft(samples)).argmax() * 8000 / len(samples), abs=5)


@pytest.mark.parametrize(("setting", "field"), [("language", "language"), ("languages", "languages[]")])
def test_even_a_very_short_sound_is_transcribed_in_english_with_the_names(make_speech, provider, setting, field):
    assert hear(make_speech(transcription_language_field=setting), vocabulary=NAMES, seconds=0.05) == "Hosted words."
    assert provider.fields[0][field] == "en" and provider.fields[0]["prompt"] == "Haircut, Colour, Maria"


@pytest.mark.parametrize("transcript", ["", "Haircut, colour, Maria."])
def test_no_words_or_the_prompt_read_back_is_an_empty_transcript(make_speech, provider, transcript):
    provider.transcript = transcript
    assert hear(make_speech(), vocabulary=NAMES) == ""


@pytest.mark.parametrize("rate", [24000, 48000])
def test_the_voice_is_resampled_trimmed_and_cached(make_speech, provider, rate):
    provider.rate, speech = rate, make_speech()
    assert [pitch(speech), pitch(speech), pitch(speech, pace="slow")] == [HOSTED_HERTZ] * 3
    assert [fields.get("speed") for fields in provider.fields] == [None, 0.8]


@pytest.mark.parametrize("fault", [307, 401, 429, 500, "drops", "error as success", "web page", "hangs", "trickles"])
def test_a_failure_is_tried_once_and_local_speech_stands_in(make_speech, provider, fault, caplog):
    provider.fault, deadline = fault, 0.5 if fault in ("hangs", "trickles") else 5
    speech = make_speech(transcription_deadline_seconds=deadline, tts_deadline_seconds=deadline)
    assert (hear(speech), pitch(speech)) == ("local words", LOCAL_HERTZ)
    assert all(provider.arrived.acquire(timeout=5) for _ in range(2)) and len(provider.headers) == 2
    assert "Hosted transcription failed" in caplog.text and "Dana" not in caplog.text


def test_a_voices_answer_over_ten_megabytes_is_dropped_for_local_speech(make_speech, provider, monkeypatch):
    endless = streamed_wav(tone(HOSTED_HERTZ), 8000).ljust(10_000_002, b"\0")
    monkeypatch.setattr(Handler, "speak", lambda handler, body: ("audio/wav", endless))
    assert pitch(make_speech(tts_deadline_seconds=5)) == LOCAL_HERTZ


def test_a_provider_that_keeps_failing_is_skipped(make_speech, provider):
    provider.fault, speech = 500, make_speech()
    assert {hear(speech) for _ in range(10)} == {"local words"}
    assert len(provider.headers) == FAILURES_BEFORE_REST


def test_after_its_rest_one_request_tries_the_provider_again():
    now = [0.0]
    breaker = Breaker("speech", lambda: now[0])
    for _ in range(FAILURES_BEFORE_REST):
        breaker.attempt(lambda: 1 / 0)
    assert breaker.attempt(lambda: "answer") is None
    now[0] += REST_SECONDS
    assert breaker.attempt(lambda: ["trial", breaker.attempt(lambda: "meanwhile")]) == ["trial", None]
    assert breaker.attempt(lambda: "answer") == "answer"


def test_hanging_requests_do_not_hold_up_another_calls_local_recognition(make_speech, provider):
    provider.fault, speech = "hangs", make_speech()
    hanging = [start_hearing(speech) for _ in range(4)]
    assert all(provider.arrived.acquire(timeout=4) for _ in hanging)
    provider.fault = 500
    assert hear(speech) == "local words"
    assert not any(future.done() for future in hanging)


def test_nothing_of_an_openai_account_goes_to_another_address(make_speech, provider, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer private\nX-Team: private")
    speech = make_speech(tts_api_key="for-speech")
    assert (hear(speech), pitch(speech)) == ("Hosted words.", HOSTED_HERTZ)
    assert [headers["authorization"] for headers in provider.headers] == ["Bearer none", "Bearer for-speech"]
    assert not any("private" in str(headers) for headers in provider.headers)


def test_one_voices_audio_is_never_kept_as_anothers(make_speech, provider, tmp_path):
    provider.fault, speech = 500, make_speech()
    speech.warm(["Good morning."]).result(10)
    assert pitch(speech) == LOCAL_HERTZ and not list(tmp_path.iterdir())
    provider.fault = None
    assert pitch(speech) == HOSTED_HERTZ
    speech.warm(["Good morning."]).result(10)

    provider.fault = 500
    no_hosted_voice = {"tts_base_url": None, "tts_model": None, "tts_voice": None}
    for changes, hertz in [({}, HOSTED_HERTZ), ({"tts_voice": "bob"}, LOCAL_HERTZ), (no_hosted_voice, LOCAL_HERTZ)]:
        restarted = make_speech(**changes)
        restarted.warm(["Good morning."]).result(10)
        assert pitch(restarted) == hertz


def test_half_a_provider_is_refused_by_name(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RECEPTIONIST_TTS_API_KEY", "secret")
    with pytest.raises(SettingsError, match="RECEPTIONIST_TTS_BASE_URL and RECEPTIONIST_TTS_MODEL"):
        load_settings()
