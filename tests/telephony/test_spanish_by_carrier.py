import asyncio

import numpy as np
import pytest

from receptionist.call import run_call
from receptionist.call.transport import Key
from receptionist.notifications.wording import segments
from receptionist.speech import Speech
from receptionist.speech.codec import encode_mulaw
from receptionist.speech.engines import Hint, Transcript
from receptionist.speech.phrase_cache import PhraseCache
from receptionist.speech.pool import Priority
from receptionist.telephony.twilio.twiml import CallTwiml
from tests.call.test_loop import Desk, InstantLine
from tests.call.timeline import turn
from tests.jobs.test_waitlist import ANA, cancel, two_waiting
from tests.support.served_desk import ServedDesk
from tests.support.spanish import bilingual


@pytest.fixture
def served(sqlite_url):
    desk = ServedDesk(sqlite_url, bilingual())
    yield desk
    desk.close()


def voices(call):
    return [say.get("voice") for say in call.gather.iter("Say")]


def test_a_spanish_booking_from_greeting_to_reminder_and_reply(served):
    call = served.carrier.dial("+12025550134")
    assert voices(call) == ["Polly.Joanna", "Polly.Lupe"] and call.gather.get("language") == "en-US"
    call.press("8")
    for line in ("Quiero un corte de pelo con María el martes a las tres", "Jorge Luna", "Sí, está bien"):
        assert voices(call) == ["Polly.Lupe"] and call.gather.get("language") == "es-US"
        call.say(line)
    assert call.say("No, gracias, adiós").ended

    confirmation, reminder = served.sent() and served.sent(by="01-18 15:00")
    assert "Jorge Luna tiene cita el martes 19 de enero a las 3:00 PM: Corte de pelo con Maria" in confirmation
    assert "le recuerda" in reminder and reminder.endswith("Responda 1 para confirmar, 2 para cancelar o cambiar.")
    assert max(map(segments, (confirmation, reminder))) <= 2
    assert (
        served.text("Sí, gracias") == "Queda confirmada la cita de Jorge (Corte de pelo) del mar 19 ene a las 3:00 PM."
    )
    assert served.bookings()[0].acknowledged_at

    assert "Responda 1 para cambiarla" in served.text("2")
    assert "Se cancelar" in served.text("2")
    assert "¿eso es un sí?" in served.text("si") and served.bookings()  # it may mean "if"
    assert "cancelada" in served.text("si") and served.bookings() == []


def test_a_waitlist_offer_and_its_answer(served):
    served.text("Hola, ¿a qué hora abren el sábado?", ANA)
    cancel(served, two_waiting(served))
    offer = served.sent(ANA)[-1]
    assert "hay lugar para Ana Ruiz el martes 19 de enero" in offer and segments(offer) <= 2
    assert "su cita queda reservada" in served.text("1", ANA)


def test_a_fault_is_apologised_for_in_spanish(served, monkeypatch):
    call = served.carrier.dial("+12025550134")
    call.press("8")
    monkeypatch.setattr(served.core.conversations, "take_turn", lambda *_: 1 / 0)
    assert "problema técnico" in call.say("Hola").text
    monkeypatch.undo()


def test_the_carrier_offers_spanish_before_a_stream():
    twiml = str(CallTwiml("https://salon.example", "MX").stream("token", {"es": "Para español."}))
    assert '<Say language="es-MX" voice="Polly.Mia">Para español.</Say><Connect>' in twiml


class Engine:
    """A voice and a recogniser that only note what they are given."""

    identity, uses_drafts = "test", False

    def __init__(self, name, fails=False):
        self.name, self.fails, self.said = name, fails, []

    def speak(self, text, pace="normal"):
        if self.fails:
            raise OSError
        self.said.append(text)
        return np.full(800, 0.1, np.float32)

    def transcribe(self, samples, hint):
        return Transcript(self.name)


@pytest.fixture
def speech(tmp_path):
    def make(name, **how):
        engine = Engine(name, **how)
        return Speech(engine, engine, lambda: None, PhraseCache(tmp_path / name, name))

    english = make("en")
    english.others["es"] = make("es")
    yield english
    english.close()


@pytest.mark.parametrize("voice", ["none", "hosted", "failing"])
def test_a_stream_never_reads_spanish_with_the_english_voice(speech, voice):
    spanish = speech.others["es"]
    spanish.has_voice, spanish.voice.fails = voice != "none", voice == "failing"
    desk = Desk(lambda: turn("Hasta luego.", follow="hang_up", language="es"))
    asyncio.run(asyncio.wait_for(run_call(InstantLine(Key("8")), turn("How can I help?"), desk, speech), 20))
    assert speech.voice.said == ["How can I help?"]
    assert spanish.voice.said == (["Hasta luego."] if voice == "hosted" else [])


@pytest.mark.parametrize(("en", "es", "heard"), [(0.02, 0.7, "es"), (0.3, 0.5, "en"), (0.0, 0.02, "en")])
def test_an_opening_goes_to_the_recogniser_of_its_language(speech, en, es, heard):
    speech.language_odds = lambda _: {"en": en, "es": es}
    sound = encode_mulaw(np.full(800, 0.1, np.float32))
    assert speech.recognise_any(sound, Hint(), "en", "", Priority.AHEAD).future.result().text == heard
