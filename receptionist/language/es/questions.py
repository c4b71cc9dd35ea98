"""What a Spanish question is about, once the model has said that it is one."""

import re

from receptionist.language.es.gloss import read_when
from receptionist.language.es.terms import find_terms, meaning_of
from receptionist.language.es.text import MONTHS, ORDINARY, RELATIVES, plain
from receptionist.language.meaning import Context, Details, Question, Topic
from receptionist.language.patterns import phrases, vocabulary

# The facts are spoken only for a question that has some word of their topic.
_WORDS_OF: dict[Topic, re.Pattern[str]] = {
    "address": phrases(r"donde|direccion|ubica\w+|domicilio|lleg\w+|calle|queda\w*|encuentran?|zona|cerca"),
    "hours": phrases(r"abr\w+|abiert\w+|cierr\w+|cerr\w+|horas?|horarios?|trabaj\w+|atiend\w+|estan|dias|y"),
    "phone": phrases(r"numero|telefono|contact\w+|llam\w+|whatsapp"),
    "price": phrases(r"cuanto|precios?|cuestan?|costos?|coste|cobr\w+|valen?|salen?|tarifas?|car[oa]|barat[oa]|y"),
}
_NEXT_QUESTION = re.compile(
    r"(?i),? ¿?y(?: también| de paso| otra cosa,?)?(?: si)? ¿?(?=(?:cu[aá]nto|d[oó]nde|cu[aá]ndo|cu[aá]l|a qu[eé]"
    r"|qu[eé]|hay|se puede|puedo|tienen|ten[eé]is|hacen|dan|abren|cierran|aceptan|toman|venden|prestan|ofrecen"
    r"|atienden) )"
)
_RIGHT_NOW = phrases(r"ahora|ahorita|todavia|siguen|en este momento")
_MONEY = phrases(r"dolares|pesos|euros|precio|cuest[ae]|car[oa]|barat[oa]")
_THING_WANTED = re.compile(
    r"\b(?:quiero|quisiera|queria|necesito|ocupo|hacerme|para|agendar|reservar) (?:una?|unos|unas) (\w+)"
)
_OF_NO_SERVICE = vocabulary(
    """consulta sesion doctor doctora dentista estilista veterinario total aproximadamente normalmente basico
    tratamientos tipo cosas tarifas tardan demora toma lleva costaria cobra saldria valen salen teneis haceis
    manejan realizan domingo sabados domingos chance cupo quede appointment"""
)
VERDICT = phrases(r"si|no|claro|yes")


def read_question(topic: Topic, text: str, context: Context) -> Question:
    services = find_terms(text.split(), context.services, "_service_")
    staff = find_terms(services.masked, context.staff, "_staff_")
    about = Details(when=read_when(text, context), services=services.wanted, staff=next(iter(staff.wanted), None))
    if topic in _WORDS_OF and text and not _WORDS_OF[topic].search(plain(text)):
        topic = "other"
    return Question(topic, text, about, right_now=bool(_RIGHT_NOW.search(plain(text))))


def split_questions(text: str) -> list[str]:
    parts = [part for part in _NEXT_QUESTION.split(text) if part]
    return parts if all(len(part.split()) > 1 for part in parts) else [text]


def implied_topic(text: str, condition: str, details: Details, context: Context) -> Topic | None:
    if _MONEY.search(plain(condition)):
        return "price"
    topic = context.last_topic
    subject = details.when.days or details.staff if topic in ("hours", "staff") else details.services
    return topic if subject and details.when.times is None and re.match(r"(?:ok )?y ", plain(text)) else None


def names_a_thing(text: str) -> bool:
    return any(unknown_words(found[1]) for found in _THING_WANTED.finditer(plain(text)))


def need_words(text: str) -> list[str]:
    return [meaning_of(word) for word in unknown_words(plain(text)) if meaning_of(word) != "arregl"]


def unknown_words(words: str) -> list[str]:
    unusual = (word for word in words.split() if word.isalpha() and word not in ORDINARY | _OF_NO_SERVICE)
    return [word for word in unusual if word not in MONTHS and not re.fullmatch(f"(?:{RELATIVES})s?", word)]


def key_words(text: str) -> frozenset[str]:
    words = (
        word for word in plain(text).split() if word not in ORDINARY or word.startswith(("cancel", "cita", "ingl"))
    )
    return frozenset(map(meaning_of, words)) - {"acept", "agarr", "cog", "manej", "tom", "recib", "admit", "permit"}
