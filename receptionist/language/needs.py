"""Which service meets what a caller describes, when the words name none or only seem to."""

from collections.abc import Sequence

from receptionist.language.audiences import met_for_them
from receptionist.language.interface import Language
from receptionist.language.meaning import Asked, Context, Meaning, Need, Question, Term, When
from receptionist.language.model.matching import Fit
from receptionist.language.model.tagger import A_FEW_WORDS, PLEASANTRIES, QUESTIONS, SURE, Tagged
from receptionist.language.owner_answers import own_words, with_its_answer

_MAY_FIT, _ENOUGH_FOR_A_NEED, _FITS, _OVERRULES = 0.22, 0.3, 0.45, 0.85
_CLEARLY_BEHIND = 0.55  # of the best service's chance


def services_meeting(fit: Fit, services: Sequence[Term], enough: float = 0.5) -> Need | None:
    """One service, or two that are too close to call. None if the words ask for no job in particular."""
    if sum(fit.chances.values()) + fit.unlisted < enough:
        return None
    best = [(services[at].id, chance) for at, chance in fit.chances.items() if services[at].meets_needs][:2]
    close = {service: chance for service, chance in best if chance >= _CLEARLY_BEHIND * best[0][1]}
    together = sum(close.values())
    return Need(tuple(close), is_a_guess=together < _FITS) if together > max(fit.unlisted, _MAY_FIT) else Need()


def overrules(fit: Fit, named: tuple[str, ...], services: Sequence[Term], words: str, language: Language) -> bool:
    """ "I've had my test, and now I want to talk about aids" names a service, and asks for another."""
    at = next((at for at, each in enumerate(services) if (each.id,) == named), None)
    if at is None or fit.best is None or fit.chances[at] >= _CLEARLY_BEHIND * fit.chance:
        return False
    whole = [name for name in map(language.plain, services[at].names) if f" {name}" in f" {language.plain(words)}"]
    # Whom it is for is `audiences.py`'s to say.
    is_a_version = any(name in language.plain(its) for name in whole for its in services[fit.best].names)
    is_certain = is_a_version or any(" " in name for name in whole)
    return not is_certain and fit.chance >= (_OVERRULES if whole else _FITS)


def with_need(meaning: Meaning, turn: Tagged, language: Language, context: Context) -> Meaning:
    details = meaning.details
    places = [at for each in turn.clauses if each.label not in (*QUESTIONS, *PLEASANTRIES) for at in each.places]
    words = " ".join(turn.words[at] for at in places)
    tells_something = own_words(words, language, context) if details.services else language.key_words(words)
    if not (tells_something or turn.labelled("need")):
        return meaning
    services = [each for each in context.services if each.id not in details.not_services]
    fit = language.matcher.services(turn, places, services)
    if details.services and "also" in details.cues and len(wishes := turn.labelled("need", "book")) > 1:
        fits = (language.matcher.services(turn, each.places, services) for each in wishes)
        added = [services[each.best].id for each in fits if each.best is not None and each.chance >= _OVERRULES]
        return meaning.giving(services=tuple(dict.fromkeys((*details.services, *added))))
    if details.services and not overrules(fit, details.services, services, turn.text, language):
        return meaning
    if language.names_a_thing(turn.text_of("book")):
        fit = fit.of_some_job()
    found = services_meeting(fit, services, _ENOUGH_FOR_A_NEED if turn.labelled("need", "story") else 0.5)
    is_met = found is not None and bool(found.services) and not found.is_a_guess
    if not details.services and fit.chance < _OVERRULES and turn.labelled("need", "book", "story"):
        # "I'm nearly out of her tablets" asks for no appointment, if the owner has said how to get more.
        question = with_its_answer(Question("other", words), turn, places, language, context)
        is_likelier = not is_met or language.matcher.answers(turn, places, context.faq).chance > fit.chance
        if (
            question.faq is not None
            and is_likelier
            and not (meaning.one(Question) or (is_met and details.when.is_named))
        ):
            return meaning.giving(when=When()).plus(question)
    is_noise = len(set(turn.words)) <= A_FEW_WORDS and all(each.confidence < SURE for each in turn.clauses)
    is_noise &= context.asked != Asked.SERVICE or not is_met
    is_noise |= not is_met and len(language.unknown_words(language.plain(words))) == len(turn.words) > 2
    if found is None or is_noise or not (is_met or turn.labelled("need", "book", "give", "possible")):
        return meaning
    if not found.services and any(each.topic in ("other", "services") for each in meaning.all(Question)):
        return meaning  # the question takes it to staff, or answers it
    if not (is_met or turn.labelled("need", "possible")):
        asking = words if found.services else turn.text_of("book", "give")
        if details.repeat or not language.unknown_words(language.plain(asking)):
            return meaning
        if not found.services:  # "I'd like a pedicure", at a barber's
            return meaning.plus(Question("services", words, unlisted=True))
    found = found if details.not_services else met_for_them(found, turn.text, language, context)
    return meaning.giving(services=()).plus(found)


def corrected_need(meaning: Meaning, turn: Tagged, language: Language, context: Context) -> tuple[str, ...]:
    """The service in "No, not a cleaning, I broke a tooth"."""
    found = with_need(meaning, turn, language, context).one(Need) if len(turn.words) > A_FEW_WORDS else None
    return found.services if found and len(found.services) == 1 and not found.is_a_guess else ()
