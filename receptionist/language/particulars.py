"""What some trades need to hear beside the usual details: a size or kind, add-ons, and an address.

It reads nothing for a business that has none of them.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from rapidfuzz.distance import OSA

from receptionist.language.addresses import Lexicon, Place, fold, lexicon_for, lift_place, tokens_of
from receptionist.language.meaning import (
    NOTHING_IN_HAND,
    Answer,
    Asked,
    Chat,
    Context,
    Danger,
    Details,
    Field,
    Meaning,
    Need,
    NotForUs,
    Question,
    Request,
    Steer,
    Term,
)

_TAKE_OTHER_WORDS = (Asked.NAME, Asked.SPELL_NAME, Asked.PHONE, Asked.EMAIL, Asked.REFERENCE, Asked.CONFIRM_PHONE)
_MOST_CHARACTERS = 2000
_SHORTEST_MISSPELT = 7
_NEGATION_REACH = 3
_ENDINGS = ("", "s", "es")


def with_particulars(text: str, context: Context, read: Callable[[str, Context], Meaning]) -> Meaning:
    """`read` is the reader of everything else."""
    if not (context.takes_addresses or context.variants or any(each.add_ons for each in context.services)):
        return read(text, context)
    words, text = lexicon_for(context.language), text.replace("\u2019", "'")
    place = Place(text)
    if (
        context.takes_addresses
        and context.asked not in (*_TAKE_OTHER_WORDS, Asked.INTAKE)
        and len(text) < _MOST_CHARACTERS
    ):
        asked_for = context.asked.value if context.asked in (Asked.ADDRESS, Asked.POSTCODE) else ""
        place = lift_place(text, words, context.country, asked_for)
    meaning = read(text if context.asked == Asked.MESSAGE else place.rest, context)
    if place.address or place.postcode:
        meaning = meaning.without(NotForUs).giving(address=place.address, postcode=place.postcode)
        meaning = replace(meaning, words=" ".join(text.split()), may_be_misheard=False, doubtful=False)
        meaning = meaning if place.rest else replace(meaning, unfinished=False)
    if context.asked in (Asked.MESSAGE, *_TAKE_OTHER_WORDS):
        return meaning
    said = [fold(each) for each in tokens_of(place.rest[:_MOST_CHARACTERS])]
    meaning = _with_add_ons(_with_variants(meaning, said, words, context), said, words, context)
    details = meaning.details
    if meaning.answer == "maybe" and (details.address or details.postcode or details.variants or details.dropped):
        meaning = meaning.without(Answer)  # "yes, but it's number 14" is a correction, not a doubtful yes
    if context.variants and fold(details.for_relation or "") in words("pets"):
        meaning = meaning.giving(for_relation=None, for_name=None)  # the booking is its owner's
    return _with_what_is_wrong(meaning, said, words, context)


def _with_variants(meaning: Meaning, said: list[str], words: Lexicon, context: Context) -> Meaning:
    found = _variants_in(said, words, context)
    if not found:
        return meaning
    meaning = replace(meaning.without(NotForUs).giving(variants=found), doubtful=False)
    if context.asked == Asked.VARIANT:
        meaning = meaning.without(Need, Chat).giving(name=None, for_name=None, for_relation=None, choice=None)
        meaning = meaning.without(Request) if meaning.task in ("message", "late", "lookup") else meaning
    parents = tuple(dict.fromkeys(key.partition(":")[0] for key in found))
    # "A medium dog with the nails" is the groom and its add-on; "a nail trim for a medium dog" is not.
    add_ons = {name for each in context.services if each.id in parents for name in each.add_ons}
    beside = add_ons if words("together") & set(said) else set()

    def asked_about(services: tuple[str, ...]) -> tuple[str, ...]:
        return (*parents, *services) if set(services) <= beside else services

    questions = [
        replace(each, unlisted=False, about=replace(each.about, services=asked_about(each.about.services)))
        if each.topic in ("price", "duration")  # "how much for a labrador?"
        else each
        for each in meaning.all(Question)
    ]
    return meaning.without(Question).plus(*questions)


def _variants_in(said: list[str], words: Lexicon, context: Context) -> tuple[str, ...]:
    """In the order said. At the question, a variant's own name outranks a breed: "a beagle, but a large one"."""
    is_asked = context.asked == Asked.VARIANT
    follows = (
        words("kinds") | words("joints") | {fold(w) for each in context.services for n in each.names for w in n.split()}
    )
    hits = []
    for term in context.variants:
        for rank, name in enumerate(_names_of(term, words)):
            for at in _places_of(name, said):
                after = said[at + len(name) : at + len(name) + 1]
                is_loose = len(name) == 1 and name[0] in words("everyday") and not is_asked
                is_plain = not is_loose or not after or not after[0].isalnum() or after[0] in follows
                if is_plain and not _is_negated(said, at, words("negations")):
                    hits.append((at, at + len(name), rank == 0, term.id))
    # "Extra large" is not also "large".
    hits = [
        hit
        for hit in hits
        if not any(o[0] <= hit[0] and hit[1] <= o[1] and o[1] - o[0] > hit[1] - hit[0] for o in hits)
    ]
    if is_asked and any(is_own for _, _, is_own, _ in hits):
        hits = [hit for hit in hits if hit[2]]
    return tuple(dict.fromkeys(key for *_, key in sorted(hits)))


def _names_of(term: Term, words: Lexicon) -> list[list[str]]:
    own = [[fold(word) for word in tokens_of(name.replace("-", " ")) if word[0].isalnum()] for name in term.names]
    own += [name[:1] for name in own if len(name) == 2 and name[1] in words("kinds")]  # "Large dog"
    groups = [group.split() for group in words.table["alike"]]
    return [name for name in own if name] + [
        [other] for group in groups if any([word] in own for word in group) for other in group if [other] not in own
    ]


def _places_of(name: list[str], said: list[str]) -> Iterator[int]:
    def is_same(heard: str, word: str) -> bool:
        heard = heard.removesuffix("-sized").removesuffix("-size").removesuffix("ish")
        is_near = len(word) >= _SHORTEST_MISSPELT and OSA.distance(heard, word, score_cutoff=1) <= 1
        return is_near or any(heard == word + ending for ending in _ENDINGS)

    for at in range(len(said)):
        if len(part := said[at : at + len(name)]) == len(name) and all(map(is_same, part, name)):
            yield at


def _is_negated(said: list[str], at: int, negations: frozenset[str]) -> bool:
    """A "no" that opens the turn answers us: "no large" asks for large, and "he's not large" does not."""
    for place in range(at - 1, max(-1, at - 1 - _NEGATION_REACH), -1):
        if not said[place].isalnum():
            return False
        if said[place] in negations and (place or said[place] != "no" or said[place + 1] in ("es", "esta")):
            return True
    return False


def _with_add_ons(meaning: Meaning, said: list[str], words: Lexicon, context: Context) -> Meaning:
    add_ons = {name for each in context.services for name in each.add_ons}
    dropped = [each.id for each in context.services if each.id in add_ons and _is_dropped(each, said, words)]
    wanted = [each for each in meaning.details.services if each not in dropped]
    cues = set(meaning.details.cues)
    if wanted and words("only") & set(said) and "also" not in cues:
        cues.add("only")
    about = [*wanted, *(service for each in meaning.all(Question) for service in each.about.services)]
    goes_on = context.last_topic in ("price", "duration") and said[:1] != [] and said[0] in words("joints")
    if context.last_topic and goes_on and about and set(about) <= add_ons and meaning.task is None:
        question = Question(context.last_topic, meaning.words, Details(services=tuple(about)))  # "and with the nails?"
        meaning, wanted = meaning.without(Question).plus(question), []
    if any(each.topic in ("price", "duration") for each in meaning.all(Question)) and words("together") & set(said):
        cues.add("together")
    if wanted and set(wanted) <= add_ons and "only" not in cues and context.asked in (*NOTHING_IN_HAND, Asked.SERVICE):
        # "A bath and his nails" names the add-on, and only describes what it goes with.
        parents = (each for each in context.services if set(wanted) <= set(each.add_ons))
        wanted = [each.id for each in parents if _is_described(each, said)][:1] + wanted
    if dropped and meaning.task in ("cancel", None) and context.asked not in NOTHING_IN_HAND:
        meaning = meaning.without(Request) if context.pending_services and meaning.task else meaning
    if dropped and set(meaning.details.not_services) <= set(dropped):
        # "Skip the nails" gives up no more than that.
        meaning = meaning.giving(not_services=(), change=None)
        meaning = meaning.without(Steer) if meaning.moves <= {"abandon", "retraction"} else meaning
    return meaning.giving(services=tuple(wanted), dropped=tuple(dropped), cues=frozenset(cues))


def _is_dropped(term: Term, said: list[str], words: Lexicon) -> bool:
    heads = {fold(name.split()[0]).removesuffix("s") for name in term.names}
    for at, word in enumerate(said):
        if word.removesuffix("s") in heads:
            clause = " ".join(said[max(0, at - _NEGATION_REACH - 1) : at]).replace(".", ",").rpartition(",")[2].split()
            is_a_reply = clause[:1] == ["no"] and len(clause) > 1  # "no just the nails"
            if words("dropping") & set(clause[is_a_reply:]) and "forget" not in clause[1:2]:
                return True
    return False


def _is_described(term: Term, said: list[str]) -> bool:
    opening = term.description.lower().partition(" for ")[0].replace("-", " ")
    return any(len(word) > 3 and word not in ("with", "your") and fold(word) in said for word in tokens_of(opening))


def _with_what_is_wrong(meaning: Meaning, said: list[str], words: Lexicon, context: Context) -> Meaning:
    """ "The address is wrong" has it asked for again."""
    details = meaning.details
    if context.asked == Asked.WHAT_TO_CHANGE or (
        context.asked not in NOTHING_IN_HAND and (meaning.answer == "no" or words("wrong") & set(said))
    ):
        fields: dict[Field, object] = {
            "address": context.takes_addresses and not (details.address or details.postcode),
            "variant": context.variants and not details.variants,
        }
        for field, is_open in fields.items():
            if (
                is_open
                and words(field) & set(said)
                and context.asked not in (Asked.ADDRESS, Asked.POSTCODE, Asked.VARIANT)
            ):
                refusals = [each for each in meaning.all(Answer) if each.value == "no"]
                return replace(meaning, acts=(*meaning.all(Danger), *refusals, Details(change=field)))
    return meaning
