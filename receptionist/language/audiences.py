"""Services that differ only in whom they are for, such as a man's, a woman's and a child's haircut."""

from collections.abc import Sequence

from receptionist.language.interface import Language, language_for
from receptionist.language.meaning import Asked, Audience, Context, Meaning, Need, Question

_A_CHILD: tuple[Audience, ...] = ("child",)


def with_their_service(meaning: Meaning, text: str, language: Language, context: Context) -> Meaning:
    """ "A checkup for my little girl" is the child's checkup, even if the two halves come in different turns."""
    details, told = meaning.details, _told(text, language, context)
    is_only_asked = meaning.one(Question) and not details.services  # "can I bring my daughter? She's six"
    if details.party or not told or meaning.task not in (None, "book") or is_only_asked:
        return meaning
    if context.asked == Asked.SERVICE and context.services_in_hand and not details.services:
        theirs = versions(context.services_in_hand[0], told, context)
        if not theirs and "child" not in told and len(context.services_in_hand) > 1:
            for_children = versions(context.services_in_hand[-1], _A_CHILD, context)
            theirs = tuple(each for each in context.services_in_hand if each not in for_children and for_children)
        return meaning.without(Need).plus(Need(theirs)) if theirs else meaning
    # What they name outright stands, but for a child: "a man's cut for my daughter" may be just that.
    if told != _A_CHILD and (details.services or len(told) > 1):
        return meaning
    if not (services := details.services or context.services_in_hand):
        return meaning
    fitting = [versions(each, told, context) for each in services]
    theirs = tuple(
        its[0] if len(its) == 1 and its[0] not in details.not_services else each
        for each, its in zip(services, fitting, strict=True)
    )
    is_about_another = not details.services and {"another", "also"} & details.cues
    return meaning if theirs == services or is_about_another else meaning.giving(services=tuple(dict.fromkeys(theirs)))


def met_for_them(need: Need, text: str, language: Language, context: Context) -> Need:
    """Nobody's age or sex is guessed from what they want done: unless it was said, they hear every version."""
    if not need.services:
        return need
    best, told = need.services[0], _told(text, language, context)
    theirs = versions(best, told or tuple(language.audience_words), context)
    is_marked = best in versions(best, tuple(language.audience_words), context)
    fits = told == _A_CHILD or (is_marked and (told or len(theirs) > 1))
    return Need(theirs, need.is_a_guess) if theirs and fits else need


def _told(text: str, language: Language, context: Context) -> tuple[Audience, ...]:
    return language.for_whom(text) or (_A_CHILD if context.is_for_a_child else ())


def versions(service: str, audiences: Sequence[Audience], context: Context) -> tuple[str, ...]:
    """The services whose names mark them as for one of `audiences`, and otherwise say no more than this one's."""
    language = language_for(context.language)
    names = {each.id: [set(language.plain(name).split()) for name in each.names] for each in context.services}
    asked_for = set().union(*names.get(service, []))
    marks = frozenset().union(*(language.audience_words.get(each, ()) for each in audiences))
    return tuple(
        other
        for other, its_names in names.items()
        if any(name & marks and set() < name - marks - language.linking_words <= asked_for for name in its_names)
    )
