import re

import pytest

from receptionist.business import BusinessError
from receptionist.notifications.wording import booking_email, booking_text, segments
from receptionist.store.tables import Customer
from tests.support.desk import CALLER, at, salon
from tests.support.spanish import bilingual
from tests.web.forms import form_on
from tests.web.test_online_booking import words

ENGLISH = re.compile(r"\b(the|you|your|with|for|and|time|book\w*|haircut|\w+day)\b", re.IGNORECASE)


@pytest.fixture
def desk(make_desk):
    return make_desk(bilingual(online_booking={"enabled": True}), public_url="https://testserver")


def in_spanish(answer):
    assert '<html lang="es">' in answer.text and not ENGLISH.findall(words(answer)), words(answer)
    return answer


def send(browser, page, **typed):
    return form_on(browser, page).send(**typed)


def link_in(answer, part):
    return re.search(rf'href="([^"]*{part}[^"]*)"', answer.text)[1].replace("&amp;", "&")


def test_booking_online_and_changing_it_in_spanish(desk, visitor):
    assert "What would you like to book?" in visitor.get("/book").text
    in_spanish(visitor.get("/book", headers={"Accept-Language": "es-MX,es;q=0.9,en;q=0.8"}))
    services = in_spanish(visitor.get(link_in(visitor.get("/book"), "lang=es")))
    times = in_spanish(visitor.get(link_in(services, "service=haircut") + "&day=2027-01-19"))
    details = link_in(times, "/book/details")
    assert "incompleto" in words(in_spanish(send(visitor, details, name="Jorge Luna", phone="555")))
    asked = in_spanish(send(visitor, details, name="Jorge Luna", phone=CALLER))
    assert "es su clave" in desk.texts()[0]
    done = in_spanish(visitor.post(str(asked.url), data={"code": desk.texts()[0][:6]}))
    assert "Su cita está reservada" in done.text and "tiene cita" in desk.texts()[1]

    page = link_in(done, "/b/").removesuffix("/calendar.ics")
    assert "Corte de pelo con Maria" in words(in_spanish(visitor.get(page)))
    assert "SUMMARY:Corte de pelo en" in visitor.get(f"{page}/calendar.ics").text
    assert "Your appointment" in visitor.get(f"{page}?lang=en").text
    in_spanish(visitor.get(f"{page}/move"))
    refused = visitor.post(f"{page}/move", data={"time": f"{at('01-12 15:00').isoformat()} maria"})
    assert "Su cita no ha cambiado" in in_spanish(refused).text
    stale = form_on(visitor, f"{page}/cancel")
    in_spanish(visitor.post(f"{page}/move", data={"time": f"{at('01-20 15:00').isoformat()} maria"}))
    assert in_spanish(visitor.post(stale.action, data=stale.fields)).status_code == 409
    assert "Su cita está cancelada" in in_spanish(send(visitor, f"{page}/cancel")).text
    assert in_spanish(visitor.get("/b/nothing?lang=es")).status_code == 404


def test_staff_see_and_change_a_customers_language(desk, owner):
    desk.book("01-19 15:00", phone=CALLER)
    page = f"/customers/{desk.rows(Customer)[0].id}"
    assert "<dt>Language</dt><dd>English</dd>" in owner.get(page).text
    saved = owner.post(page, data={"name": "Pat Lee", "phone": CALLER, "language": "es"})
    assert "<dt>Language</dt><dd>Spanish</dd>" in saved.text
    assert "tiene cita" in desk.texts()[0] and desk.call().last.language == "es"


def test_settings_list_what_lacks_a_translation_until_it_has_one(desk, owner):
    listed = words(owner.get("/settings"))
    assert "Not yet in Spanish 2" in listed and "The price of Hair color" in listed
    assert "The answer to “Can I bring my dog?”" in listed
    send(owner, "/settings/faq/1", **{"es.answer": "Los perros son bienvenidos."})
    assert "Not yet in Spanish 1" in words(owner.get("/settings"))
    send(owner, "/settings/details", languages="es, en", **{"es.greeting": "Buenas."})
    assert desk.call().last.text.startswith("Buenas.")
    send(owner, "/settings/details", languages="en")
    assert "Spanish" not in words(owner.get("/settings")) and desk.core.business().faq[1].es.answer


@pytest.mark.parametrize("typed", [["ES", "en"], "Spanish, English", ["es-MX", "en_US", "es"]])
def test_languages_as_people_write_them(typed):
    assert salon(languages=typed).languages == ("es", "en")


@pytest.mark.parametrize("typed", [[], ["fr"]])
def test_a_language_that_it_cannot_speak_is_refused(typed):
    with pytest.raises(BusinessError, match=r"en \(English\), es \(Spanish\)"):
        salon(languages=typed)


def test_a_text_gives_up_its_accents_only_to_save_a_segment(desk):
    booking, theirs = desk.book("01-16 10:00", name="Raúl Peña"), desk.core.business().speaking("es")
    text = booking_text(theirs, "confirmation", [booking], "https://salon.example/b/" + "x" * 22)
    assert "Raul Peña tiene cita el sabado" in text and segments(text) == 2
    letter = booking_email(theirs, "raul@example.com", "confirmation", [booking], "")
    assert letter.subject.startswith("Cita reservada") and "Raúl Peña" in letter.body and "sábado" in letter.body
