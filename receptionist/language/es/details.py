"""The values in a Spanish turn. Each kind is lifted out of the words in turn, and the rest keep their places."""

import re
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from receptionist.language.audiences import versions
from receptionist.language.en import choices, digits, emails, repeats, shifts
from receptionist.language.en import text as english
from receptionist.language.es import cues, names
from receptionist.language.es.gloss import glossed, joined, read_glossed
from receptionist.language.es.terms import Mentions, find_family, find_terms, for_whom
from receptionist.language.es.text import ORDINARY, in_digits, plain
from receptionist.language.meaning import NOTHING_IN_HAND, Asked, Context, Cue, Details, Guest, When
from receptionist.language.model.tagger import NO_BOOKING, ONLY_TELLS, QUESTIONS, Label, Tagged
from receptionist.language.patterns import phrases, unaccented

_TO_US: tuple[Label, ...] = (
    "undo",
    "human",
    "repeat",
    "slower",
    "faster",
    "wait",
    "there",
    "restart",
    "abandon",
    "bot",
    "bye",
)
# The words with which numbers and addresses are dictated, as the shared readers know them.
_DICTATED = {
    "arroba": "at",
    "punto": "dot",
    "guion": "dash",
    "doble": "double",
    "triple": "triple",
    "correo": "email",
    "electronico": "",
    "es": "is",
    "referencia": "reference",
    "folio": "reference",
    "codigo": "code",
    "numero": "number",
    "confirmacion": "confirmation",
    "y": "and",
    "luego": "then",
    "o": "or",
    "mas": "plus",
    "mil": "thousand",
}
_LEAD_IN = re.compile(r"(?i)^(?:(?:s[ií]|claro|pues|bueno|ok|vale|eh|este|mire|es(?: una?)?)\b[,. ]+)+")
_ASKS_WHAT_IS_WRONG = phrases(r"problema|sintomas?|motivo|razon|falla|le pasa|ocurre|describ\w+")
_AFTER_THE_CALLERS = re.compile(r"(?i)\bpara m[ií],? y\b")
_LONGEST_ANSWER = 500


def read_details(turn: Tagged, context: Context) -> tuple[Details, bool]:
    """The details, and whether the caller seems to have more to say."""
    words, asked = list(turn.words), context.asked
    if intake := _read_answer_to_the_owner(turn, context):
        return Details(intake=intake), cues.trails_off(turn.text)
    email, numbers = _lift_contact(words, context)
    is_a_change = any(each.confidence > 0.7 for each in turn.labelled("move", "cancel", "lookup"))
    asks = [turn.clause_at(at).chance(*ONLY_TELLS) <= 0.7 for at in range(len(words))]
    party = names.read_party(words, turn, context) if any(asks) and not is_a_change else ()
    other = names.read_other_person(words, turn, context) if any(asks) and not party else names.Named()
    caller = names.read_caller(words, turn, context)
    _lift_business_name(words, context)
    party = _with_their_services(party, words, context)
    services = _with_a_bare_one(_find_services(words, turn, context), turn, context)
    staff = find_terms(services.masked, context.staff, "_staff_", asked=asked == Asked.STAFF, turn=turn)
    asking = [word if is_asking else "" for word, is_asking in zip(staff.masked, asks, strict=True)]
    said = joined([word if word[:1] == "_" else plain(word) for word in asking])
    found = cues.read_cues(said, asked) | _history(turn)

    gloss = glossed(tuple("," if word[:1] == "_" else word for word in staff.masked))
    asking_gloss = joined([word for word, is_asking in zip(gloss, asks, strict=True) if is_asking])
    rest, repeat = joined(gloss), None
    if repeats.read_repeat(asking_gloss, context)[0]:
        repeat, rest = repeats.read_repeat(rest, context)
    choice, when = _read_choice_and_when(rest, asking_gloss, replace(turn, words=gloss), context)
    scope, shift = cues.read_scope(said, asked), shifts.read_shift(asking_gloss)
    if asked == Asked.WAITLIST and turn.labelled("yes") and when.is_named:
        found.add("agrees_in_part")
    if choice is not None:
        found -= {"earlier", "later", "earliest", "latest"}
    if repeat:
        when, found = repeats.fit_first_visit(when, repeat, context), found - {"just_once", "same_time", "same_day"}
    details = Details(
        when=when,
        shift=shift,
        cues=frozenset(found),
        services=_shared(party, services),
        staff=staff.wanted[-1] if staff.wanted else None,
        not_services=services.refused,
        not_staff=staff.refused,
        unknown_staff=None if staff.wanted or staff.refused else names.read_unknown_staff(asking, context),
        name=caller.name,
        name_spelled=caller.spelled,
        name_unsure=caller.unsure,
        for_name=other.name,
        for_relation=other.relation,
        party=party,
        repeat=repeat,
        scope=None if repeat else scope,
        phone=numbers.phone,
        email=email,
        digits=numbers.digits,
        reference=numbers.reference,
        choice=choice,
        change=None if when.is_named and not caller.name else cues.read_change(said, asked),
        intake=_offered_answers(turn, context),
        disputed=_disputed(turn, context),
    )
    is_whole = numbers.phone or numbers.reference or caller.spelled
    return details, numbers.partial or (not is_whole and cues.trails_off(turn.text))


def read_two_bookings(turn: Tagged, context: Context) -> tuple[Details, Details] | None:
    """ "Un corte el viernes y un tinte el sábado" is two bookings; "corte y tinte el viernes" is one visit."""
    for joint in [at for at, word in enumerate(turn.words[:-2]) if at > 2 and plain(word) == "y"][:3]:
        first, _ = read_details(turn.between(0, joint), context)
        if first.services and first.when.days:
            second, _ = read_details(turn.between(joint + 1, len(turn.words)), context)
            if second.when.days and (second.services or second.for_name or second.for_relation):
                return first, second
    return None


def _lift_contact(words: list[str], context: Context) -> tuple[str | None, digits.Numbers]:
    dictated = [_DICTATED.get(plain(word), unaccented(word)) for word in in_digits(words)]
    for at in range(len(words) - 1):
        if (dictated[at], plain(dictated[at + 1])) == ("dash", "bajo"):
            dictated[at : at + 2] = "underscore", ""
    email, rest = emails.read_email(re.sub(r"^(?:si,? )?is ", "it is ", joined(dictated)), context.asked)
    numbers = digits.read_numbers(rest, context)
    if email or numbers.rest != rest:
        for edit in Levenshtein.opcodes(dictated, numbers.rest.split()):
            if edit.tag != "equal":
                words[edit.src_start : edit.src_end] = [","] * (edit.src_end - edit.src_start)
    return email, numbers


def _lift_business_name(words: list[str], context: Context) -> None:
    """So that "¿hablo a Cortes María?" asks neither for María nor for a cut."""
    name, said = plain(context.business_name).split(), [plain(word) for word in words]
    for at in range(len(words) if len(name) > 1 else 0):
        if said[at : at + len(name)] == name:
            words[at : at + len(name)] = [","] * len(name)


def _find_services(words: list[str], turn: Tagged, context: Context) -> Mentions:
    found = find_terms(words, context.services, "_service_", asked=context.asked == Asked.SERVICE, turn=turn)
    is_open = context.asked in (*NOTHING_IN_HAND, Asked.SERVICE) and not turn.labelled(*NO_BOOKING)
    # "Ya le toca la vacuna" only tells, but nothing else says what they have rung for.
    return found if found.wanted or found.refused or not is_open else find_terms(words, context.services, "_service_")


def _with_a_bare_one(found: Mentions, turn: Tagged, context: Context) -> Mentions:
    """In "corte y tinte" the cut must not be lost for want of saying whose. They hear which was taken."""
    family = find_family(found.masked, context.services, turn) if found.wanted and not found.undecided else None
    if family is None or {*found.wanted, *found.refused} & {*versions(family, ("child", "man", "woman"), context)}:
        return found
    theirs = versions(family, for_whom(turn.text) or ("man", "woman"), context) or (family,)
    return replace(found, wanted=(theirs[0], *found.wanted))


def _with_their_services(party: tuple[Guest, ...], words: list[str], context: Context) -> tuple[Guest, ...]:
    """Each half of "una limpieza para mí y una revisión para mi niña" is one person's."""
    line = " ".join(words)
    if len(party) != 2 or not party[0].is_caller or not (joint := _AFTER_THE_CALLERS.search(line)):
        return party
    mine, theirs = line[: joint.start()].split(), line[joint.end() :].split()
    my_own, their_own = (find_terms(half, context.services, "_service_").wanted for half in (mine, theirs))
    family = find_family(theirs, context.services) or (None if their_own else find_family(mine, context.services))
    told = for_whom(f"para {' '.join(theirs)}")
    services = []
    for service in their_own or ((family,) if family else my_own):
        # A son of no stated age is taken for a child only where the other choice is to guess at a man.
        fitting = versions(service, ("child",) if "child" in told and (family or len(told) == 1) else told, context)
        services.append(fitting[0] if fitting else service)
    return replace(party[0], services=my_own), replace(party[1], services=tuple(services))


def _shared(party: tuple[Guest, ...], services: Mentions) -> tuple[str, ...]:
    if any(guest.services for guest in party):
        return party[0].services
    return () if services.undecided else services.wanted


def _history(turn: Tagged) -> set[Cue]:
    told = turn.labelled("new", "returning")
    return {"new_customer" if each.label == "new" else "returning_customer" for each in told}


def _read_choice_and_when(gloss: str, asking: str, turn: Tagged, context: Context) -> tuple[int | None, When]:
    if chosen := choices.read_choice(english.plain(asking), context):
        return chosen[0], read_glossed(chosen[1], context, turn) if chosen[1] else When()
    if choices.points_at_an_option(english.plain(asking), context):
        return None, When()
    if turn.labelled("wait", "late"):
        gloss = re.sub(r"\b\d+ minutes\b", " ", gloss)
    return None, read_glossed(gloss, context, turn)


def _read_answer_to_the_owner(turn: Tagged, context: Context) -> tuple[tuple[str, str], ...]:
    question = context.open_intake
    if context.asked != Asked.INTAKE or not question or question.yes_no:
        return ()
    is_a_question = turn.text.endswith("?")
    kept = (each.text for each in turn.clauses if each.chance(*_TO_US, *(QUESTIONS if is_a_question else ())) < 0.7)
    answer = " ".join(kept)
    return ((question.label, _tidied(answer)),) if answer else ()


def _offered_answers(turn: Tagged, context: Context) -> tuple[tuple[str, str], ...]:
    """Someone who has just said what is wrong is not asked what is wrong."""
    need = turn.text_of("need")
    if context.asked not in (*NOTHING_IN_HAND, Asked.SERVICE) or len(need.split()) <= 6:
        return ()
    fitting = (each for each in context.intake if _ASKS_WHAT_IS_WRONG.search(plain(f"{each.label} {each.ask}")))
    return tuple((each.label, _tidied(need)) for each in fitting if not each.yes_no)


def _disputed(turn: Tagged, context: Context) -> tuple[str, ...]:
    if context.asked != Asked.WHAT_TO_CHANGE and not (context.asked == Asked.CONFIRM and turn.labelled("no", "fix")):
        return ()
    said = set(plain(turn.text).split()) - ORDINARY
    return tuple(each.label for each in context.intake if said & set(plain(f"{each.label} {each.ask}").split()))


def _tidied(answer: str) -> str:
    """It also keeps a word of consent out of the read-back."""
    return (_LEAD_IN.sub("", answer) or answer).rstrip(".,")[:_LONGEST_ANSWER]
