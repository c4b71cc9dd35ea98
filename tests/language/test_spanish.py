from dataclasses import replace
from datetime import date, datetime, time

import pytest

from receptionist.language.detection import language_of, only_asks_for_a_language
from receptionist.language.es import text_replies
from receptionist.language.es.gloss import read_when
from receptionist.language.meaning import Asked, Context, Danger, Need, OwnerAnswer, Question, Repeat, Term, Waitlist
from receptionist.language.reader import read
from receptionist.language.rows import RowError, understand_row

SALON = Context(
    now=datetime(2027, 3, 1, 8),  # a Monday
    language="es",
    services=(
        Term("haircut", ("Corte de pelo", "corte", "Haircut")),
        Term("color", ("Tinte", "Hair color", "highlights")),
        Term("oil", ("Cambio de aceite", "Oil change")),
    ),
    staff=(Term("maria", ("Maria",)), Term("james", ("James",))),
    faq=(
        OwnerAnswer(("¿Tienen estacionamiento?",), "Sí, hay estacionamiento gratis detrás del edificio."),
        OwnerAnswer(("¿Aceptan Medicare?",), "Sí."),
        OwnerAnswer(("¿Qué formas de pago aceptan?",), "Efectivo y tarjetas."),
    ),
)
READ_BACK = replace(
    SALON,
    asked=Asked.CONFIRM,
    pending_date=date(2027, 3, 5),
    pending_time=time(15),
    pending_services=("haircut",),
    pending_staff="maria",
    pending_name="Jorge Luna",
)


def hear(text, asked="open", **context):
    return read(text, replace(SALON, asked=Asked(asked), **context))


def lines(block):
    return [line.strip() for row in block.strip().splitlines() for line in row.split("|")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mañana por la mañana", {"date": "2027-03-02", "times": ["06:00", "11:59"]}),
        ("pasado manana a las cinco menos cuarto", {"date": "2027-03-03", "time": "16:45"}),
        ("un cuarto para las cinco", {"time": "16:45"}),
        ("diez para las seis", {"time": "17:50"}),
        ("de hoy en ocho", {"date": "2027-03-08"}),
        ("en quince días", {"unclear": "ambiguous_date"}),
        ("el lunes ocho a la una y media", {"date": "2027-03-08", "time": "13:30"}),
        ("el treinta y uno de marzo por la tarde", {"date": "2027-03-31", "times": ["12:00", "19:59"]}),
        ("el 3/4 de 3pm a 5", {"date": "2027-04-03", "times": ["15:00", "17:00"]}),
        ("el martes de la semana que viene", {"date": "2027-03-09"}),
        ("el lunes no puedo, mejor el martes", {"date": "2027-03-02"}),
        ("el 31 de febrero", {"unclear": "impossible_date"}),
        ("este viernes no, el otro", {"date": "2027-03-12"}),
        ("el otro viernes", {"unclear": "ambiguous_date"}),
        ("mañana o pasado", {"dates": ["2027-03-02", "2027-03-03"]}),
        ("la segunda quincena de abril", {"dates": ["2027-04-16", "2027-04-30"]}),
        ("la víspera del veinte", {"date": "2027-03-19"}),
        ("a más tardar a las cinco", {"times": [None, "17:00"]}),
        ("de las cuatro para arriba", {"times": ["16:00", None]}),
        ("18 horas del jueves", {"date": "2027-03-04", "time": "18:00"}),
        ("en dos horas y media", {"date": "2027-03-01", "time": "10:30"}),
        ("el viernes at three", {"date": "2027-03-05", "time": "15:00"}),
    ],
)
def test_days_and_times(text, expected):
    assert understand_row({"now": "2027-03-01T08:00", "text": text, "asked": "date_time", "language": "es"}) == expected


@pytest.mark.parametrize("text", lines("buenas tardes | gracias, hasta mañana | tengo dos perros | buen fin de semana"))
def test_words_of_time_that_name_none(text):
    assert not read_when(text, SALON).is_named


def test_an_unknown_language_is_named_as_the_fault():
    with pytest.raises(RowError, match="language: choose one of en, es"):
        understand_row({"now": "2027-03-01T08:00", "text": "salut", "language": "fr"})


def test_a_whole_request():
    heard = hear("Hola, me llamo Jorge Luna Pérez y quería cortarme el pelo con María el viernes a las tres")
    said = heard.details
    assert (heard.task, said.name, said.services, said.staff) == ("book", "Jorge Luna Pérez", ("haircut",), "maria")
    assert (said.when.days.single, said.when.times.single) == (date(2027, 3, 5), time(15))


def test_a_move_tells_the_booking_from_where_it_goes():
    heard = hear("necesito cambiar mi cita del martes a las dos al jueves a las cuatro")
    when = heard.details.when
    assert (heard.task, when.from_times.single, when.times.single) == ("reschedule", time(14), time(16))
    assert when.days.single == date(2027, 3, 4)


def test_a_series_a_relative_and_the_waitlist():
    assert hear("quiero un corte cada quince días, seis veces").details.repeat == Repeat("FREQ=WEEKLY;INTERVAL=2", 6)
    said = hear("un corte para mi hijo Julio").details
    assert (said.for_name, said.for_relation, said.when.is_named) == ("Julio", "hijo", False)
    assert hear("póngame en la lista de espera").one(Waitlist) == Waitlist("join")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("quiero corte y tinte el viernes", ("woman", "color")),
        ("corte y tinte para mi marido", ("man", "color")),
        ("quiero un tinte, sin corte", ("color",)),
    ],
)
def test_a_service_that_is_not_named_in_full_is_not_lost_beside_another(text, wanted):
    services = (Term("woman", ("Corte de mujer",)), Term("man", ("Corte de hombre",)), Term("color", ("Tinte",)))
    assert hear(text, services=services).details.services == wanted


def test_a_choice_among_offers():
    offered = (datetime(2027, 3, 5, 10), datetime(2027, 3, 5, 15))
    assert hear("la segunda, por favor", "offer_alternative", offered=offered).details.choice == 1


@pytest.mark.parametrize(
    ("text", "asked", "name"),
    [
        ("me llamo Jorge Luna", "name", "Jorge Luna"),
        ("maria de la luz garcia lopez", "name", "Maria de la Luz Garcia Lopez"),
        ("Sí, a nombre de Domingo Ortega, por favor", "name", "Domingo Ortega"),
        ("ge, a, erre, ce, i, a", "spell_name", "Garcia"),
        ("pe, e, eñe, a", "spell_name", "Peña"),
        ("Ana Baca, se escribe ve de vaca, a, ce, a", "name", "Ana Vaca"),
        ("a ver, apunte Carmen Díaz servidora", "name", "Carmen Díaz"),
        ("¿cuánto cuesta?", "name", None),
    ],
)
def test_names(text, asked, name):
    assert hear(text, asked).details.name == name


def test_a_corrected_surname_keeps_the_first_name():
    assert read("no, el apellido es Del Valle", READ_BACK).details.name == "Jorge del Valle"


def test_numbers_in_pairs_and_an_address_said_aloud():
    said = "dos cero dos, cinco cincuenta y cinco, cero uno, cuarenta y tres"
    assert hear(said, "phone").details.phone == "+12025550143"
    assert hear("es ana punto luna arroba example punto com", "email").details.email == "ana.luna@example.com"


@pytest.mark.parametrize(
    "text",
    lines("""
    Sí | Sí, por favor. | si por favor | si, gracias | si esta bien | Claro que sí | vale | De acuerdo, gracias
    Bueno, está bien | sí, el viernes a las tres | Sí, con María | cómo no | Sí, perfecto. ¿Dónde están ubicados?
    sí, primero Dios | sí, si es tan amable | claro que sí, joven
    """),
)
def test_consent(text):
    assert read(text, READ_BACK).answer == "yes"


@pytest.mark.parametrize(
    "text",
    lines("""
    si | bueno | ¿Bueno? | si tiene algo más tarde | si es con María está bien | Sí, pero a las cuatro | sí, el sábado
    sí, con James | claro que no | no está bien | sí... no, espere | creo que sí | ¿está bien? | vale, luego le confirmo
    Sí, siempre que sea barato | sí, y también un tinte | sí, para mi hijo | bueno, no | gracias | sí, ese día trabajo
    está bien caro | sí, tengo que preguntarle a mi mujer | ok, cancélela | sí, a nombre de Pedro Gil | qué va
    está bien, gracias, yo les hablo | está bien así, gracias | sí, la cosa es que ando fuera | sí, tentativamente
    la hora está bien | muy bien, gracias, y usted | a qué hora sale | venga ya | ok gracias voy a ver | sí, se cortó
    sí diga | si dios quiere | adelante la cita | sí, el detalle es el precio
    """),
)
def test_what_is_not_consent(text):
    assert read(text, READ_BACK).answer != "yes"


@pytest.mark.parametrize(
    ("change", "text", "is_consent"),
    [
        ("book", "sí, cancélela", False),
        ("book", "sí, ahí estaré", True),
        ("move", "sí, anúlala", False),
        ("move", "sí, cámbiela", True),
        ("cancel", "sí, cámbiela", False),
        ("cancel", "sí, ahí estaré", False),
        ("cancel", "está bien así", False),
        ("cancel", "ok, cancélela", True),
    ],
)
def test_a_yes_must_agree_to_the_change_that_was_read_back(change, text, is_consent):
    assert (read(text, replace(READ_BACK, pending_change=change)).answer == "yes") == is_consent


def test_nails_are_no_article():
    services = (Term("groom", ("Baño y corte", "corte")), Term("nails", ("Corte de uñas",)))
    assert hear("quiero el corte de uñas", services=services).details.services == ("nails",)


def test_a_bare_si_is_a_yes_once_it_has_been_checked():
    assert read("si", replace(READ_BACK, checks_a_yes=True)).answer == "yes"


@pytest.mark.parametrize(
    "text", lines("mi papa no respira | huele a gas en toda la casa | a mi mujer se le torció la boca y no habla")
)
def test_danger_to_life(text):
    assert hear(text).one(Danger).level == "life"


@pytest.mark.parametrize("text", lines("me muero por unas mechas | no es una emergencia, quiero un corte"))
def test_calm_look_alikes(text):
    assert hear(text).one(Danger) is None


def test_the_owners_urgent_phrase_in_another_form():
    assert hear("tengo dos tuberías rotas", urgent=(("sin luz",), ("tubería rota",))).one(Danger).advice == 1


def test_a_need_finds_its_service():
    assert hear("ya tengo demasiadas canas").one(Need).services == ("color",)


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("¿hay dónde aparcar?", 0),
        ("¿puedo pagar con tarjeta?", 2),
        ("¿aceptan Medicaid?", None),
        ("¿tienen wifi?", None),
    ],
)
def test_the_owners_answers(text, entry):
    assert hear(text).one(Question).faq == entry


@pytest.mark.parametrize(
    ("text", "present", "asked", "language"),
    [
        ("quería hacer una cita", "en", "open", "es"),
        ("Hola", "en", "open", "es"),
        ("un oil change el viernes", "en", "open", "es"),
        ("un oil change el viernes", "es", "open", "es"),
        ("¿habla español?", "en", "date", "es"),
        ("no hablo inglés", "en", "name", "es"),
        ("Hola, I need a haircut tomorrow", "en", "open", "en"),
        ("This is Maria de la Cruz", "en", "open", "en"),
        ("maria de los angeles del rio", "en", "name", "en"),
        ("muchas gracias", "en", "anything_else", "en"),
        ("ok thank you", "es", "anything_else", "es"),
        ("I don't speak Spanish", "en", "open", "en"),
        ("English please", "es", "time", "en"),
        ("sorry, can I do Friday at three", "es", "time", "en"),
    ],
)
def test_the_language_of_a_turn(text, present, asked, language):
    assert language_of(text, replace(SALON, language=present, asked=Asked(asked)), ("en", "es")) == language


def test_a_request_for_a_language_may_hold_more():
    assert only_asks_for_a_language("En español, por favor")
    assert not only_asks_for_a_language("¿habla español? quiero una cita")


@pytest.mark.parametrize(
    ("text", "wish"),
    [
        *(
            (text, "plain")
            for text in lines("ALTO | Baja | ya no me manden más mensajes | quiero darme de baja | dejen de escribirme")
        ),
        ("número equivocado", "doubtful"),
        *((text, None) for text in lines("cancelar | quiero dar de baja mi cita | no dejen de mandarme recordatorios")),
    ],
)
def test_requests_to_stop(text, wish):
    assert text_replies.wish_to_stop(text) == wish


def test_texts_that_no_person_wrote():
    assert text_replies.is_reaction("Le gustó “Su cita es el viernes”")
    assert not text_replies.is_reaction("Me gustó el corte")
    assert text_replies.is_automatic("Estoy conduciendo con el modo No molestar activado.")
    assert not text_replies.is_automatic("Estoy manejando, llego en diez minutos")


@pytest.mark.parametrize(
    ("language", "text", "service"),
    [
        ("es", "una revisión para mi niña", "child"),
        ("es", "una revisión para mi hijo de dieciséis años", "checkup"),
        ("es", "mi chamaco de nueve años necesita su revisión", "child"),
        ("es", "quiero una revisión, y luego tengo que llevar a mi niña a la escuela", "checkup"),
        ("es", "quiero una revisión para mi mamá, tiene siete años sin ir", "checkup"),
        ("es", "un empaste para mi niña", "filling"),
        ("en", "a checkup for my son, he's six", "child"),
        ("en", "a checkup for my son, he's sixteen", "checkup"),
    ],
)
def test_a_child_gets_the_childrens_service_of_that_kind(language, text, service):
    services = (
        Term("checkup", ("Revisión", "Checkup")),
        Term("child", ("Revisión infantil", "Child checkup")),
        Term("filling", ("Empaste", "Filling")),
    )
    assert hear(text, language=language, services=services).details.services == (service,)
