"""Finding the language, and what is said in it. How well Spanish is understood is tested with its reader."""

import re

import pytest

from receptionist.language.phrasing import phrasing_for
from receptionist.store.tables import Customer
from tests.support.desk import CALLER
from tests.support.spanish import SERVICES, bilingual

WISH = "Quería hacer una cita para un corte de pelo el viernes a las tres"
ENGLISH = re.compile(r"\b(the|you|your|is|with|for|and|day|haircut|\w+day)\b", re.IGNORECASE)


@pytest.fixture
def desk(make_desk):
    return make_desk(bilingual())


def book(call):
    replies = [call.say(line) for line in (WISH, "Me llamo Jorge Luna", "Sí, por favor")]
    assert [ENGLISH.findall(reply.text) for reply in replies] == [[], [], []]
    return replies


def test_a_caller_who_starts_in_spanish_is_answered_in_it_and_remembered(desk, call):
    assert call.last.language == "en" and "marque ocho" in call.last.offers["es"]
    first, read_back, done = book(call)
    assert "asistente automático" in first.text and first.asked == "name"
    assert "corte de pelo con Maria, el viernes quince de enero, a las tres de la tarde" in " ".join(read_back.parts)
    assert "reservada" in done.text
    assert [(each.name, each.language) for each in desk.rows(Customer)] == [("Jorge Luna", "es")]
    again = desk.call().last
    assert again.text.startswith("Gracias por llamar") and "Hola, Jorge" in again.text and list(again.offers) == ["en"]


@pytest.mark.parametrize("choose", [lambda call: call.press("8"), lambda call: call.say("Español, por favor")])
def test_spanish_is_chosen_by_key_or_voice(call, choose):
    reply = choose(call)
    assert (reply.language, reply.asked) == ("es", "open") and not ENGLISH.search(reply.text)
    assert call.press("8").language == "en"


def test_a_borrowed_word_or_a_spanish_name_switches_nothing(call):
    lines = ("I'd like a corte de pelo on Friday at three", "María de los Ángeles Pérez")
    assert [call.say(line).language for line in lines] == ["en", "en"] and call.last.asked == "confirm"


def test_a_read_back_in_the_earlier_language_cannot_be_agreed_to(call):
    call.reach_read_back()
    reply = call.press("8")
    assert reply.asked == "confirm" and "martes" in reply.text and call.bookings() == []
    call.say("Sí")
    assert len(call.bookings()) == 1


def test_an_emergency_is_told_again_in_the_new_language(call):
    call.say("My husband has collapsed and he's not breathing")
    assert "llame ahora mismo al 911" in call.press("8").text


def test_the_offer_comes_again_when_the_opening_is_not_understood(call):
    assert "es" in call.say("").offers
    assert call.say("I'd like a haircut").offers == {}


def test_a_whole_booking_by_keypad(call):
    replies = [call.press("8"), call.say(""), call.say("")]
    while not call.bookings() and len(replies) < 12:
        replies.append(call.press("1"))
    assert len(call.bookings()) == 1 and not ENGLISH.search(" ".join(reply.text for reply in replies))


def test_the_owners_words_are_said_only_where_they_wrote_them_in_spanish(desk, call):
    call.press("8")
    assert "gratis detrás del local" in call.say("¿Hay estacionamiento?").text
    assert "$40" in call.say("¿Cuánto cuesta el corte de pelo?").text
    for question in ("¿Puedo traer a mi perro?", "¿Cuánto cuesta el tinte?"):
        assert "pasado su pregunta al equipo" in call.say(question).text
        assert question in [item.text for item in desk.inbox()]


def test_untranslated_advice_is_left_out_but_the_alarm_is_raised(make_desk):
    urgent = [{"phrases": ["burning scalp"], "advice": "Rinse it now.", "es": {"phrases": ["me arde la cabeza"]}}]
    desk = make_desk(bilingual(urgent=urgent))
    reply = desk.call().say("Hola, me pusieron el tinte y me arde la cabeza")
    assert "911" in reply.text and "Rinse" not in reply.text and desk.inbox()[0].urgent


def test_a_services_questions_are_asked_in_spanish_and_filed_under_the_owners_label(make_desk):
    asked = {"label": "Beard", "ask": "Beard too?", "yes_no": True, "es": {"label": "Barba", "ask": "¿Con barba?"}}
    service = SERVICES[0] | {"questions": [asked, {"label": "Style", "ask": "Which style?"}]}
    call = make_desk(bilingual(services=[service])).call()
    call.say(WISH)
    while call.last.asked != "confirm":
        call.say({"name": "Jorge Luna", "intake": "Sí"}[call.last.asked])
    assert "Barba: anoté" in call.last.text
    call.say("Sí")
    assert call.bookings()[0].answers == {"Beard": "yes", "Style": "not given"}


def test_a_business_may_speak_only_spanish(make_desk):
    services = [{"id": "corte", "name": "Corte de pelo", "minutes": 30, "price": "desde $20"}]
    call = make_desk(bilingual(languages=["es"], services=services, faq=[], greeting="Buenas, Salón Luna.")).call()
    assert call.last.text.startswith("Buenas, Salón Luna.") and call.last.offers == {}
    assert "desde $20" in call.say("¿Cuánto cuesta el corte de pelo?").text
    book(call)
    assert "tiene cita el viernes 15 de enero" in call.desk.texts()[0]


def test_the_weeks_hours_name_their_days_in_spanish(call):
    assert re.search(r"de lunes a \w+ de las 9:00 AM a las", call.say("Hola, ¿cuál es su horario?").text)


@pytest.mark.parametrize("words", ["ALTO", "Por favor no me manden más mensajes"])
def test_a_spanish_request_to_stop_is_an_opt_out(desk, words):
    assert desk.core.conversations.receive_text(CALLER, "Hola, ¿a qué hora abren el sábado?", "SM1")
    assert "no volveremos a enviarle mensajes" in desk.core.conversations.receive_text(CALLER, words, "SM2")
    desk.book("01-19 15:00", phone=CALLER)
    assert desk.texts() == []


def test_a_chat_offers_spanish_in_writing(desk):
    assert desk.call(channel="chat").last.text.endswith(phrasing_for("es").written["offer_language"])


@pytest.fixture
def barber(make_desk):
    cuts = {"woman": "Corte de mujer", "man": "Corte de caballero", "child": "Corte de niño"}
    services = [{"id": key, "name": name, "minutes": 30} for key, name in cuts.items()]
    return make_desk(bilingual(languages=["es"], services=services, faq=[])).call()


@pytest.mark.parametrize(
    ("lines", "service"),
    [
        (["Es para cortarle el pelo a mi hijo de seis años el viernes a las tres"], "child"),
        (["Un corte para mi marido el viernes a las tres"], "man"),
        (["Quiero un corte el viernes a las tres", "Para mí, soy mujer"], "woman"),
        (["Quiero un corte el viernes a las tres", "De caballero"], "man"),
        (["Quiero una cita para mi niña el viernes a las tres", "Un corte"], "child"),
        (["Un corte de caballero el viernes a las tres", "Es para mi hijo, tiene siete años"], "child"),
    ],
)
def test_the_service_suits_whom_it_is_for_in_whichever_turn_they_say_so(barber, lines, service):
    for line in (*lines, "Cruz Ibarra", "Sí"):
        barber.say(line)
    assert [each.service for each in barber.bookings()] == [service]


def test_nobodys_age_or_sex_is_guessed(barber):
    assert "corte de mujer, corte de caballero o corte de niño" in barber.say("Quiero cortarme el pelo").text


def test_two_words_of_spanish_are_not_turned_away_as_foreign(call):
    assert call.say("hacen uñas").language == "es"


@pytest.mark.parametrize("name", ["Ines Carvalho", "Maria de los Angeles del Rio", "ines carvalho"])
def test_a_name_out_of_turn_is_in_no_language(desk, call, name):
    call.say("I'd like a haircut on Friday")
    reply = call.say(name)
    assert reply.language == "en" and "language" not in reply.text and desk.inbox() == []


def test_a_parent_and_a_child_each_get_their_own_cut(barber):
    for line in ("Un corte para mí y otro para mi niño el viernes a las tres", "De mujer", "Ana Gil", "Leo Gil", "Sí"):
        barber.say(line)
    assert sorted((each.name, each.service) for each in barber.bookings()) == [
        ("Ana Gil", "woman"),
        ("Leo Gil", "child"),
    ]
