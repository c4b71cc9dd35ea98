import re
import string
import subprocess
import sys
from datetime import date, time
from importlib.resources import files

import pytest

from receptionist.business.messaging import NOTICES, Texts
from receptionist.business.parts import LANGUAGE_NAMES
from receptionist.business.translations import gaps
from receptionist.language.phrasing import Words, phrasing_for
from tests.support.spanish import bilingual

OTHERS = [code for code in LANGUAGE_NAMES if code != "en"]


def variants(wording):
    return [wording] if isinstance(wording, str) else wording


def values_in(wording):
    return [{name for _, name, _, _ in string.Formatter().parse(each) if name} for each in variants(wording)]


@pytest.mark.parametrize("language", OTHERS)
@pytest.mark.parametrize("style", ["spoken", "written"])
def test_no_language_lacks_a_phrase_or_a_fact_in_one(language, style):
    english, other = getattr(phrasing_for("en"), style), getattr(phrasing_for(language), style)
    assert sorted(english.keys() ^ other.keys()) == []
    assert [key for key in english if any(each != values_in(english[key])[0] for each in values_in(other[key]))] == []


@pytest.mark.parametrize("language", OTHERS)
def test_what_english_words_differently_in_writing_so_does_every_language(language):
    def rewritten(phrasing):
        return {key for key, wording in phrasing.spoken.items() if phrasing.written[key] != wording}

    assert rewritten(phrasing_for("en")) - rewritten(phrasing_for(language)) == set()


@pytest.mark.parametrize("language", OTHERS)
def test_no_sentence_is_left_in_english(language):
    english, other = phrasing_for("en").written, phrasing_for(language).written
    same = [key for key in english if english[key] == other.get(key)]
    assert [key for key in same if re.search(r"\w{3}", re.sub(r"\{.*?\}|<.*?>", "", str(english[key])))] == []


def test_the_settings_show_the_texts_that_are_sent():
    assert {each: getattr(Texts(), each) for each in NOTICES} == {
        each: phrasing_for("en").written[f"texts.{each}"] for each in NOTICES
    }


def test_every_key_that_a_customers_page_uses_exists():
    folder = files("receptionist.web") / "templates"
    pages = [page.read_text() for name in ("customer_page", "book") for page in (folder / name).iterdir()]
    keys = {key for page in pages for key in re.findall(r"""\bt\(["'](\w+)["']""", page)}
    assert len(keys) > 60
    assert {key for key in keys if f"page.{key}" not in phrasing_for("en").written} == set()


def test_a_spanish_read_back_holds_no_word_of_consent():
    spoken = phrasing_for("es").spoken
    keys = [key for key in spoken if key.startswith(("read_", "ask_confirm")) or key == "was_that_a_yes"]
    agrees = re.compile(r"\b(s[ií]|vale|claro|correcto|de acuerdo|bien|confirmo|perfecto|adelante)\b", re.IGNORECASE)
    assert [key for key in keys if agrees.search(str(spoken[key]))] == []


@pytest.mark.parametrize(
    ("value", "form", "country", "spoken", "written"),
    [
        (time(13), "time", "US", "la una de la tarde", "la 1:00 PM"),
        (time(13), "time", "ES", "la una de la tarde", "las 13:00"),
        (time(9, 15), "time", "MX", "las nueve y cuarto de la mañana", "las 9:15 AM"),
        (time(12, 30), "time", "US", "las doce y media del mediodía", "las 12:30 PM"),
        (time(20, 45), "time", "US", "las ocho y cuarenta y cinco de la noche", "las 8:45 PM"),
        (date(2027, 2, 1), "day", "MX", "lunes primero de febrero", "lunes 1 de febrero"),
        (date(2027, 2, 1), "day", "ES", "lunes uno de febrero", "lunes 1 de febrero"),
        (date(2027, 3, 31), "day", "US", "miércoles treinta y uno de marzo", "miércoles 31 de marzo"),
        (date(2027, 1, 16), "weekdays", "US", "sábados", "sábados"),
        ("+12025550134", "phone", "US", "dos cero dos, cinco cinco cinco, cero uno tres cuatro", "(202) 555-0134"),
        ("desde $1,200.50", "", "US", "desde 1200 dólares con 50", "desde $1,200.50"),
        ("$350", "", "MX", "350 pesos", "$350"),
        ("25,50 €", "", "ES", "25 euros con 50", "25,50 €"),
        ("hasta las 6 pm", "", "US", "hasta las seis de la tarde", "hasta las 6 pm"),
        (["Ana", "Luis", "Isabel"], "and", "US", "Ana, Luis e Isabel", "Ana, Luis e Isabel"),
        (["Ana", "Óscar"], "or", "US", "Ana u Óscar", "Ana u Óscar"),
    ],
)
def test_values_in_spanish(value, form, country, spoken, written):
    said = [Words(style, country, language="es").format_field(value, form) for style in ("spoken", "written")]
    assert said == [spoken, written]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("FREQ=WEEKLY;BYDAY=SA", "todos los sábados"),
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,TH", "cada 2 semanas, los martes y jueves"),
        ("FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", "de lunes a viernes"),
        ("FREQ=MONTHLY;BYDAY=1MO", "el primer lunes de cada mes"),
        ("FREQ=MONTHLY;BYMONTHDAY=15,-1", "cada mes, el día 15 y el último día"),
        ("FREQ=DAILY", "cada día"),
    ],
)
def test_repeats_in_spanish(rule, words):
    assert phrasing_for("es").describe_rule(rule) == words


def test_an_english_business_loads_only_the_number_words_of_another_language(sqlite_url):
    script = f"""
import sys
from tests.support.desk import CALLER, Desk
desk = Desk({sqlite_url!r})
call = desk.call()
call.reach_read_back()
call.say("Yes")
assert desk.texts() and desk.core.conversations.receive_text(CALLER, "Hola, quiero una cita", "SM1")
print(" ".join(name for name in sys.modules if "language.es." in name or name.endswith(".detection")))
"""
    root = files("receptionist").parent
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False, cwd=root)
    # Card numbers are masked in any language, before the turn's is known.
    assert finished.stdout.splitlines()[-1] == "receptionist.language.es.text", finished.stderr


def test_a_size_whose_price_is_not_translated_is_not_given_another_sizes():
    variants = [{"name": "Short", "price": "$30"}, {"name": "Long", "price": "from $90"}]
    service = {"id": "cut", "name": "Cut", "minutes": 30, "price": "$40", "variants": variants}
    business = bilingual(services=[service])
    assert business.price_of("cut:long") == "from $90" and business.speaking("es").price_of("cut:long") is None
    assert "The price of Cut" in [gap.what for gap in gaps(business, "es")]
