"""What a Spanish question is about, and the owner's answer to it. A wrong answer is far worse than none."""

import re

from receptionist.language.es.gloss import joined, read_when
from receptionist.language.es.terms import find_terms, meaning_of
from receptionist.language.es.text import MONTHS, ORDINARY, RELATIVES, plain
from receptionist.language.meaning import Context, Details, OwnerAnswer, Question, Topic
from receptionist.language.model.multilingual import MULTILINGUAL_MODEL
from receptionist.language.model.sentences import SentenceModel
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
_A_JOB = phrases(r"(?:revis|arregl|repar|chequ|chec|mir|quit|instal)(?:ar|en|e)(?:me|le)? (?:el|la|los|las|mis?|una?)")
_OF_NO_SERVICE = vocabulary(
    """consulta sesion doctor doctora dentista estilista veterinario total aproximadamente normalmente basico
    tratamientos tipo cosas tarifas tardan demora toma lleva costaria cobra saldria valen salen teneis haceis
    manejan realizan domingo sabados domingos chance cupo quede appointment"""
)
_NAME = re.compile(r"(?<=\w )[A-ZÁÉÍÓÚÑ]\w+")
_NAMES = re.compile(r"(?<=[\w,] )[A-ZÁÉÍÓÚÑ]\w+(?: [A-ZÁÉÍÓÚÑ]\w+)*")
_IS_TAKEN = phrases(r"(?:acept|agarr|tom|recib|admit|trabaj|manej|cog|cubr|sirv|us|pag)(?:an?|en?|ais|eis|ar|as|es)")
_ENOUGH, _STRONG, _MARGIN, _WORD_WEIGHT = 0.7, 0.85, 0.06, 0.3


def read_question(topic: Topic, text: str, context: Context) -> Question:
    services = find_terms(text.split(), context.services, "_service_")
    staff = find_terms(services.masked, context.staff, "_staff_")
    about = Details(when=read_when(text, context), services=services.wanted, staff=next(iter(staff.wanted), None))
    if topic in _WORDS_OF and text and not _WORDS_OF[topic].search(plain(text)):
        topic = "other"
    others = unknown_words(plain(joined([word for word in staff.masked if word[:1] != "_"])))
    unlisted = topic in ("services", "price", "duration") and bool(others) and not services.wanted
    faq = find_answer(text, context, strict=topic != "other" and not unlisted)
    return Question(topic, text, about, faq, unlisted and bool(context.services), bool(_RIGHT_NOW.search(plain(text))))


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


def describes_a_job(text: str) -> bool:
    """Whether a request says what is to be done, as in "que me revisen el juanete"."""
    return bool(_A_JOB.search(plain(text)))


def need_words(text: str) -> list[str]:
    return [meaning_of(word) for word in unknown_words(plain(text)) if meaning_of(word) != "arregl"]


def unknown_words(words: str) -> list[str]:
    unusual = (word for word in words.split() if word.isalpha() and word not in ORDINARY | _OF_NO_SERVICE)
    return [word for word in unusual if word not in MONTHS and not re.fullmatch(f"(?:{RELATIVES})s?", word)]


def find_answer(question: str, context: Context, *, strict: bool = False) -> int | None:
    """An index into `context.faq`. With `strict`, something else could answer, so only a strong match counts."""
    for number, entry in enumerate(context.faq):
        if plain(question) in map(plain, entry.wordings):
            return number
    keys, model = _keys(question), MULTILINGUAL_MODEL.get()
    terms = " ".join(name for term in (*context.services, *context.staff) for name in term.names)
    if (named := _names_what_one_answer_does(question, context.faq)) is not None:
        return named
    if not context.faq or not (keys - _keys(terms) if strict else keys):
        return None
    scores = []
    for entry in context.faq:
        covered = len(keys & _keys(" ".join((*entry.wordings, entry.answer)))) / len(keys)
        alike = (
            max(float(model.embed(each) @ model.embed(question)) for each in entry.wordings) if model else covered / 2
        )
        scores.append(alike + _WORD_WEIGHT * covered)
    best, runner_up = sorted([*scores, 0.0], reverse=True)[:2]
    is_found = best >= (_STRONG if strict else _ENOUGH) and best - runner_up >= _MARGIN
    if not is_found or is_near_miss(question, context.faq, scores.index(best), by_name_only=best >= _STRONG):
        return None
    return scores.index(best)


def _names_what_one_answer_does(question: str, faq: tuple[OwnerAnswer, ...]) -> int | None:
    """ "¿Agarran el Medicaid?" is like no question of the owner's, but one answer speaks of Medicaid by name."""
    said = f" {plain(question)} "
    naming = [
        number
        for number, entry in enumerate(faq)
        if any(f" {plain(name)} " in said for name in _NAMES.findall(entry.answer) if unknown_words(plain(name)))
    ]
    return naming[0] if len(naming) == 1 and _IS_TAKEN.search(said) else None


def is_near_miss(question: str, faq: tuple[OwnerAnswer, ...], number: int, by_name_only: bool = False) -> bool:
    """A yes about dogs is no answer about cats, nor one about Medicare an answer about Medicaid."""
    entry, keys = faq[number], _keys(question)
    theirs_alone = keys - _keys(" ".join((*entry.wordings, entry.answer)))
    if not theirs_alone:
        return False
    if _keys(" ".join(_NAME.findall(entry.wordings[0]))) - keys - _keys(entry.answer):
        return True
    if by_name_only or not re.match(r"(?:si|no|claro|yes)\b", plain(entry.answer)):
        return False
    in_its_own_words = keys & _keys(entry.answer) - _keys(" ".join(entry.wordings))
    is_named = theirs_alone & _keys(" ".join(_NAME.findall(question)))
    return bool(is_named) or (all(_keys(each) - keys for each in entry.wordings) and not in_its_own_words)


def warm(context: Context, model: SentenceModel) -> None:
    for wording in (wording for entry in context.faq for wording in entry.wordings):
        model.embed(wording)


def _keys(text: str) -> set[str]:
    words = (
        word for word in plain(text).split() if word not in ORDINARY or word.startswith(("cancel", "cita", "ingl"))
    )
    return {meaning_of(word) for word in words} - {"acept", "agarr", "cog", "manej", "tom", "recib", "admit", "permit"}
