"""What some trades need to hear beside the usual details: a size or kind, add-ons, an address and recall texts.

It reads nothing for a business that has none of them.
"""

from collections.abc import Callable
from dataclasses import replace

from receptionist.language.addresses import Lexicon, Place, fold, lexicon_for, lift_place, tokens_of
from receptionist.language.meaning import (
    NOTHING_IN_HAND,
    Answer,
    Asked,
    Chat,
    Context,
    Cue,
    Danger,
    Details,
    Field,
    Guest,
    Meaning,
    Message,
    Need,
    NotForUs,
    Question,
    Request,
    Steer,
    Term,
)
from receptionist.language.sizes import NEGATION_REACH, mentions_in, pets_in, with_weights_named

_TAKE_OTHER_WORDS = (Asked.NAME, Asked.SPELL_NAME, Asked.PHONE, Asked.EMAIL, Asked.REFERENCE, Asked.CONFIRM_PHONE)
_MOST_CHARACTERS = 2000


def with_particulars(text: str, context: Context, read: Callable[[str, Context], Meaning]) -> Meaning:
    """`read` is the reader of everything else."""
    has_options = context.variants or any(each.add_ons for each in context.services)
    if not (context.takes_addresses or has_options or context.texts_recalls):
        return read(text, context)
    words, text = lexicon_for(context.language), text.replace("\u2019", "'")
    as_said = " ".join(text.split())
    is_free = context.asked not in (*_TAKE_OTHER_WORDS, Asked.INTAKE, Asked.MESSAGE) and len(text) < _MOST_CHARACTERS
    whole = [fold(each) for each in tokens_of(text)] if is_free else []
    asks_the_area = context.takes_addresses and words.finds("asking_the_area", whole)
    place = Place(text := with_weights_named(text, words, context) if is_free else text)
    if (
        context.takes_addresses
        and context.asked not in (*_TAKE_OTHER_WORDS, Asked.INTAKE)
        and len(text) < _MOST_CHARACTERS
    ):
        expects_a_code = asks_the_area or bool(words("address") & words("postcode") & set(whole))
        asked_for = context.asked.value if context.asked in (Asked.ADDRESS, Asked.POSTCODE) else ""
        place = lift_place(text, words, context.country, asked_for or "postcode" * expects_a_code)
    meaning = read(text if context.asked == Asked.MESSAGE else place.rest, context)
    if place.address or place.postcode:
        meaning = meaning.without(NotForUs).giving(address=place.address, postcode=place.postcode)
        meaning = replace(meaning, words=as_said, may_be_misheard=False, doubtful=False)
        meaning = meaning if place.rest else replace(meaning, unfinished=False)
    if context.asked in (Asked.MESSAGE, *_TAKE_OTHER_WORDS):
        return meaning
    said = [fold(each) for each in tokens_of(place.rest[:_MOST_CHARACTERS])]
    if context.texts_recalls and context.asked in NOTHING_IN_HAND and words.finds("asking_for_recalls", whole):
        cue: Cue = "no_recalls" if words("dropping") & set(whole[1:]) or words.finds("ending", whole) else "recalls"
        return Meaning((*meaning.all(Danger), Details(cues=frozenset({cue}))), as_said)
    if asks_the_area:
        meaning = _with_the_area(meaning, as_said)
    found = mentions_in(said, words, context)
    meaning = _with_variants(meaning, tuple(dict.fromkeys(each.key for each in found)), said, words, context)
    meaning = _with_add_ons(meaning, said, words, context)
    if has_options and meaning.task not in ("cancel", "reschedule", "lookup", "late", "message"):
        meaning = _with_pets(meaning, pets_in(said, found, words, context), said, words)
    if context.asked in NOTHING_IN_HAND:
        meaning = _about_a_booking(meaning, said, words, context)
    details = meaning.details
    if meaning.answer == "maybe" and (details.address or details.postcode or details.variants or details.dropped):
        meaning = meaning.without(Answer)  # "yes, but it's number 14" is a correction, not a doubtful yes
    if context.variants and fold(details.for_relation or "") in words("pets"):
        meaning = meaning.giving(for_relation=None, for_name=None)  # the booking is its owner's
    return _with_what_is_wrong(meaning, said, words, context)


def _with_the_area(meaning: Meaning, text: str) -> Meaning:
    """The owner's own answer to it comes first."""
    kept = [each for each in meaning.all(Question) if each.faq is not None or each.topic in ("price", "duration")]
    asked = [] if any(each.faq is not None for each in kept) else [Question("other", text, is_about_the_area=True)]
    is_all = not (meaning.details.services or meaning.details.when.is_named or meaning.one(Need))
    meaning = meaning.without(Request) if is_all and meaning.task == "book" else meaning
    return meaning.without(Question, NotForUs, Chat).giving(unknown_staff=None).plus(*asked, *kept)


def _about_a_booking(meaning: Meaning, said: list[str], words: Lexicon, context: Context) -> Meaning:
    """Marks words that may change what is booked already. The agent knows whether anything is."""
    details, speaks_of_the_address = meaning.details, context.takes_addresses and words("address") & set(said)
    is_theirs, is_a_change = words.finds("their_booking", said), bool(words("amending") & set(said))
    if (
        speaks_of_the_address
        and not is_a_change
        and (is_theirs or words.finds("on_file", said))
        and meaning.one(Question)
    ):
        return meaning.without(Question).plus(Request("lookup", about_theirs=True))
    if context.takes_addresses and words.finds("expecting_us", said):
        return meaning.without(Question, Request, NotForUs, Chat).plus(Request("lookup", about_theirs=True))
    is_new_work = not is_theirs and (meaning.one(Need) or (meaning.task == "book" and not is_a_change))
    if speaks_of_the_address and (is_a_change or words("moving_house") & set(said)) and not is_new_work:
        meaning = meaning.without(Question, Need, Chat, NotForUs, Message, Request)
        return meaning.giving(change="address").plus(Request("reschedule"))
    has_a_change = details.services or details.variants or details.dropped or details.address
    if has_a_change and (is_theirs or is_a_change):
        return meaning.giving(cues=details.cues | {"amends"})
    return meaning


def _with_variants(
    meaning: Meaning, found: tuple[str, ...], said: list[str], words: Lexicon, context: Context
) -> Meaning:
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


def _with_pets(meaning: Meaning, pets: tuple[Guest, ...], said: list[str], words: Lexicon) -> Meaning:
    """Each has an appointment of its own, in its owner's name."""
    questions = meaning.all(Question)
    if not pets:
        is_just_one = words("only") & set(said) and len(meaning.details.variants) == 1
        return meaning.giving(cues=meaning.details.cues | {"just_once"}) if is_just_one else meaning
    if questions and meaning.task != "book":
        return (
            meaning.without(Question)
            .giving(party=())
            .plus(*(replace(q, about=replace(q.about, party=pets)) for q in questions))
        )
    meaning = meaning.without(Answer) if meaning.answer in ("yes", "maybe") and not meaning.details.party else meaning
    return meaning.giving(party=pets, for_name=None, for_relation=None, cues=meaning.details.cues - {"another"})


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
    if dropped and not wanted and context.asked in (*NOTHING_IN_HAND, Asked.SERVICE):
        # "A medium groom, no nails" can only be what the nails would have gone with.
        sized = {key.partition(":")[0] for key in meaning.details.variants}
        wanted = [each.id for each in context.services if each.id in sized and set(dropped) <= set(each.add_ons)][:1]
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
            clause = " ".join(said[max(0, at - NEGATION_REACH - 1) : at]).replace(".", ",").rpartition(",")[2].split()
            is_a_reply = clause[:1] == ["no"] and len(clause) > 1  # "no just the nails"
            if words("taken_off") & set(said[at + 1 : at + 3]) and words("taking") & set(clause):
                return True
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
