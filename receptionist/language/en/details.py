"""The values in a turn. The grammar finds and resolves each mention; the model has said which of them count.

Values are lifted out of the text one kind at a time (e-mail, numbers, names, a choice), so that what is left can be
read for days and times without "April Smith" or a phone number getting in the way.
"""

import re
from dataclasses import replace

from receptionist.language.en.choices import points_at_an_option, read_choice
from receptionist.language.en.cues import read_change, read_cues
from receptionist.language.en.digits import read_numbers
from receptionist.language.en.emails import read_email
from receptionist.language.en.intake import read_disputed, read_intake
from receptionist.language.en.name_words import Named, named, take_name
from receptionist.language.en.names import read_name
from receptionist.language.en.other_people import read_other_person, read_unknown_staff
from receptionist.language.en.parties import read_party
from receptionist.language.en.repeats import fit_first_visit, read_repeat
from receptionist.language.en.scopes import read_scope
from receptionist.language.en.shifts import read_shift
from receptionist.language.en.terms import added_by_a_shared_word, find_terms
from receptionist.language.en.text import plain, sources
from receptionist.language.en.unfinished import trails_off
from receptionist.language.en.when import read_when
from receptionist.language.meaning import (
    ASKING_A_NAME,
    NOTHING_IN_HAND,
    Asked,
    Context,
    Cue,
    Details,
    Field,
    Guest,
    Repeat,
    When,
)
from receptionist.language.model.tagger import NO_BOOKING, ONLY_TELLS, Clause, Tagged, Value

_A_YEARLY_VISIT = re.compile(
    r"(?i)(?:'s|\b(?:my|his|her|their|our|the)) (?:yearly|annual|monthly)\b|(?<=ed )once a year"
)
_ADDS_ONE = re.compile(r"(?i)\bcan you (?:do|add) .*\b(?:too|as well)\b")
_CHANGES = ("move", "cancel", "lookup")
_A_BARE_CORRECTION = 8  # words
_SPELLS = re.compile(r"(?i)\b[a-z]\W+[a-z]\W+[a-z]\b")


def read_details(turn: Tagged, context: Context) -> tuple[Details, bool]:
    """The details, and whether the caller seems to have more to say."""
    is_a_change = any(each.confidence > 0.7 for each in turn.labelled(*_CHANGES))
    email, rest = read_email(turn.text, context.asked)
    asking = " ".join(each.text for each in turn.clauses if not _only_tells(each))
    is_all_of_it = not plain(read_repeat(rest, context)[1])
    is_asked_for = is_all_of_it or read_repeat(_A_YEARLY_VISIT.sub("", asking), context)[0]
    repeat, rest = read_repeat(rest, context) if is_asked_for else (None, rest)
    numbers = read_numbers(rest, context)
    asking = asking or turn.text_of("need")  # whose trouble it is says whom the visit is for
    party, rest = ((), numbers.rest) if is_a_change or not asking else read_party(numbers.rest, context)
    others = _marked_names(turn, "other_name", context) if asking else []
    if (
        context.asked == Asked.NAME
        and len(marked := _marked_names(turn, "name", context)) > 2
        and " " in marked[0]
        and min(map(len, marked)) > 2
        and not _SPELLS.search(turn.text)
    ):
        others = [name for name in marked[1:] if name not in marked[0]]  # "Dave Kowalski, the boys are Ben and Luke"
    if len(others) > 1 and not is_a_change and not any(guest.name for guest in party):
        party = (*(guest for guest in party if guest.is_caller), *(Guest(name) for name in others))
    # Beside a yes, a relative in a story is nobody's booking.
    may_name_another = asking and (
        context.asked != Asked.CONFIRM or read_other_person(asking, context) != Named(asking)
    )
    other = read_other_person(rest, context) if may_name_another and not party else Named(rest)
    if other.relation and not other.name and _is_only_in_the_reason(other.relation, turn):
        other = Named(rest)
    caller = _read_caller(other.rest, turn, others, context)
    others = [name for name in others if f" {name} " not in f" {caller.name} "]  # the model may mark half of a name
    others = [name for name in others if not re.search(rf"(?i)\b(?:dr\.?|doctor) {re.escape(name)}", turn.text)]
    rest = _without_business_name(caller.rest, context)
    services = find_terms(
        plain(rest), context.services, "_service_", asked=context.asked == Asked.SERVICE, people=False, turn=turn
    )
    is_for_a_booking = turn.labelled("book", "need") or not turn.labelled(*NO_BOOKING)
    is_opening = context.asked in NOTHING_IN_HAND and is_for_a_booking and not services.refused
    adds_one = context.asked == Asked.CONFIRM and bool(_ADDS_ONE.search(rest))
    if not services.wanted and (is_opening or adds_one or re.search(r"(?i)\bi meant?\b", rest)):
        # "He's due his checkup" only tells, but nothing else says what they have rung for.
        services = find_terms(
            plain(rest), context.services, "_service_", asked=False, people=False, turn=turn, in_any_role=True
        )
    if len(turn.words) > _A_BARE_CORRECTION and not turn.labelled("book", "give", "fix", "need", "yes", *_CHANGES):
        services = replace(services, wanted=(), refused=()) if turn.labelled("no") else services
    if len(services.wanted) == 1 and _shortens_what_was_read(plain(rest), services.masked, context):
        services = replace(services, wanted=context.pending_services)
    in_hand = () if context.asked == Asked.SERVICE else context.services_in_hand
    beside = services.wanted or context.pending_services or in_hand
    if beside and is_for_a_booking and context.asked != Asked.INTAKE:
        added = added_by_a_shared_word(services.masked, context.services, beside)
        adds_one |= bool(added and not services.wanted)
        services = replace(services, wanted=(*services.wanted, *added))
    staff = find_terms(
        services.masked, context.staff, "_staff_", asked=context.asked == Asked.STAFF, people=True, turn=turn
    )
    words = _asking_words(staff.masked, turn)
    cues = read_cues(words, turn.text, context.asked) | _history(turn)
    if adds_one and services.wanted:
        cues.add("also")
    choice, when = _read_choice_and_when(rest, words, turn, context)
    if context.asked == Asked.WAITLIST and turn.labelled("yes") and when.is_named:
        cues.add("agrees_in_part")
    if choice is not None:
        cues -= {"earlier", "later", "earliest", "latest"}
    if scope := read_scope(words, context.asked):
        cues -= {"later"}
    if repeat == Repeat("", 1) and context.asked != Asked.REPEAT_UNTIL:
        repeat, cues = None, cues | {"just_once"}  # "just one lesson"
    if repeat:
        when = fit_first_visit(when, repeat, context)
        cues -= {"just_once", "same_time", "same_day"}
    is_known = staff.wanted or staff.refused or services.masked == "_service_"
    stranger = None if is_known else read_unknown_staff(rest, context)
    if _turns_the_service_down(turn, context) and not (services.wanted or services.refused or when.is_named):
        services = replace(services, refused=context.services_in_hand)
    if stranger and find_terms(plain(stranger), context.staff, "_staff_", asked=False, people=True).wanted:
        stranger = None  # a colleague who was only asked about
    is_wrong_service = services.refused and not services.wanted and context.asked not in NOTHING_IN_HAND
    details = Details(
        when=when,
        shift=read_shift(words),
        cues=frozenset(cues),
        services=() if services.undecided else services.wanted,  # so that the caller is asked which
        staff=staff.wanted[-1] if staff.wanted else None,
        not_services=services.refused,
        not_staff=staff.refused,
        unknown_staff=stranger if stranger and plain(stranger) in words else None,
        name=caller.name or _restated_name(plain(rest), context),
        name_spelled=caller.spelled,
        name_unsure=caller.unsure,
        for_name=other.name or (others[0] if others and not party else None),
        for_relation=other.relation,
        party=party if len(party) > 1 else (),
        repeat=repeat,
        scope=None if repeat else scope,
        phone=numbers.phone,
        email=email,
        digits=numbers.digits,
        reference=numbers.reference,
        choice=choice,
        change="service" if is_wrong_service else _read_change(words, when, context),
        intake=read_intake(turn, context),
        disputed=read_disputed(turn, context),
    )
    if context.asked == Asked.INTAKE and details.intake:
        details = Details(intake=details.intake)  # "since Monday" is part of the answer
    is_whole = numbers.phone or numbers.reference or caller.spelled
    unfinished = numbers.partial or (not is_whole and trails_off(turn.text, context.asked))
    return details, unfinished or (caller.spelled and len(caller.name or "") < 3)


def read_two_bookings(turn: Tagged, context: Context) -> tuple[Details, Details] | None:
    """ "A cut on Friday and a color on Saturday" is two bookings; "a cut and color on Friday" is one visit."""
    joints = [at for at, word in enumerate(turn.words) if at and word.lower().strip(",") in ("and", "plus", "also")]
    if len(re.findall(r"(?i)day\b|tomorrow|\d(?:st|nd|rd|th)\b|week", turn.text)) < 2:
        return None
    for joint in joints[:3]:
        first, _ = read_details(turn.between(0, joint), context)
        if first.services and first.when.days:
            second, _ = read_details(turn.between(joint + 1, len(turn.words)), context)
            is_new = second.services or second.for_name or second.for_relation or "another" in second.cues
            if second.when.days and is_new:
                return first, second
    return None


def _turns_the_service_down(turn: Tagged, context: Context) -> bool:
    """As in "no, it's the keys that stick", straight after a service was put to them."""
    is_just_named = context.asked in (Asked.SERVICE, Asked.DATE_TIME, Asked.ADDRESS)
    return is_just_named and bool(turn.labelled("need")) and turn.clauses[0].label == "no"


def _is_only_in_the_reason(relation: str, turn: Tagged) -> bool:
    """In "two keys stick, and my son has a recital", the visit is not the son's."""
    first = next((at for at, each in enumerate(turn.clauses) if relation in each.text.lower()), 0)
    return turn.clauses[first].label == "story" and any(each.label == "need" for each in turn.clauses[:first])


def _only_tells(clause: Clause) -> bool:
    return clause.chance(*ONLY_TELLS) > 0.7 and clause.end - clause.start > 1


def _asking_words(words: str, turn: Tagged) -> str:
    clauses = map(turn.clause_at, sources(turn, words))
    kept = (word for word, each in zip(words.split(), clauses, strict=True) if not _only_tells(each))
    return " ".join(kept)


def _history(turn: Tagged) -> set[Cue]:
    return {
        "new_customer" if each.label == "new" else "returning_customer" for each in turn.labelled("new", "returning")
    }


def _marked_names(turn: Tagged, value: Value, context: Context) -> list[str]:
    found = (take_name(text.removesuffix("'s"), 0, context, asked=True)[0] for text in turn.marked(value))
    staff = {plain(name) for term in context.staff for name in term.names}
    return [named(words, "").name or "" for words in found if words and plain(" ".join(words)) not in staff]


def _read_caller(text: str, turn: Tagged, others: list[str], context: Context) -> Named:
    """The grammar is exact on a name that is introduced or spelled. The model finds one amid other talk."""
    caller = read_name(text, context)
    is_asked = context.asked in ASKING_A_NAME
    if caller.name and not (caller.name in others and not is_asked):
        return caller
    marked = [name for name in _marked_names(turn, "name", context) if name.lower() in text.lower()]
    is_expected = is_asked or context.asked in (Asked.OPEN, Asked.MESSAGE)
    is_beside_a_yes = turn.labelled("yes") and context.asked != Asked.OFFER_ALTERNATIVE
    if not is_expected and (context.asked == Asked.INTAKE or is_beside_a_yes or turn.labelled("story")):
        return Named(text)
    if not (marked := [name for name in marked if is_expected or " " in name]):
        return Named(text)
    name = max(marked, key=len)
    return replace(named(name.split(), ""), rest=re.sub(f"(?i){re.escape(name)}", ",", text))


def _shortens_what_was_read(words: str, masked: str, context: Context) -> bool:
    """After a child checkup was read back, "yes, checkup" names no other service."""
    names = [plain(term.names[0]).split() for term in context.services if (term.id,) == context.pending_services]
    said = re.match(r"(?:yes|yeah|yep) (?:a |the )?(\w+)", words)
    is_one_word = masked.count(" ") == words.count(" ")
    return is_one_word and any(said and said[1] == name[-1] and "and" not in name for name in names)


def _restated_name(words: str, context: Context) -> str | None:
    name = context.pending_name
    return name if name and plain(name) and f" {plain(name)} " in f" {words} " else None


def _read_change(words: str, when: When, context: Context) -> Field | None:
    change = read_change(words, context.asked)
    # "Change the time to Friday" gives the new value, and leaves the hour alone.
    names_a_day_for_it = when.days and not when.times and re.search(r"\btime to\b", words)
    return None if change == "time" and names_a_day_for_it else change


def _without_business_name(text: str, context: Context) -> str:
    """So that "is this Maria's Cuts?" asks neither for Maria nor for a cut."""
    parts = re.findall(r"[^\W_]+", context.business_name.replace("&", " and "))
    if len(parts) < 2 or any(
        plain(context.business_name) == plain(name) for term in context.staff for name in term.names
    ):
        return text
    name = r"\W*".join("(?:and|&)" if part.lower() == "and" else re.escape(part) for part in parts)
    return re.sub(rf"(?i)(?:\bis (?:this|that) )?\b{name}\b", " ", text)


def _read_choice_and_when(text: str, words: str, turn: Tagged, context: Context) -> tuple[int | None, When]:
    if chosen := read_choice(words, context):
        # What remains may still name a day: "the second one, but on Friday".
        return chosen[0], read_when(chosen[1], context, turn) if chosen[1] else When()
    if points_at_an_option(words, context):
        return None, When()
    if re.search(r"(?i)\b(?:late|behind)\b", text) or turn.labelled("wait"):
        text = re.sub(r"(?i)\b\w+[- ](?:minutes?|mins?|seconds?|sec|moment)\b", " ", text)
    if names := "|".join(re.escape(name) for service in context.services for name in service.names):
        has_one = rf"(?i)((?:\bgot|(?<!can )(?<!could )(?<!may )\b(?:i|we) have) )an? (?:{names})(?: booked)?\b"
        text = re.sub(has_one, r"\1an appointment", text)  # "I've got a filling at two"
    return None, read_when(text, context, turn)
