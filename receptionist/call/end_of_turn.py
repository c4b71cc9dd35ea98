"""How much silence ends a turn, given what was asked and what has been said so far."""

import re

from receptionist.call.tuning import Tuning, Wait
from receptionist.conversations.turns import Turn
from receptionist.language.meaning import (
    NOTHING_IN_HAND,
    Asked,
    Chat,
    Danger,
    Meaning,
    Message,
    Need,
    NotForUs,
    Question,
    Waitlist,
)

_WORDS_OF_A_STORY, _WORDS_OF_A_TERSE_REQUEST = 14, 4
# Nothing in the words shows that they are over.
_DICTATED = (Asked.SPELL_NAME, Asked.EMAIL, Asked.MESSAGE, Asked.ADDRESS)
_SPELLS = re.compile(r"(?:[ ,.-]+[^\W\d_]){2}\W*$")  # nor in a name that ends in letters
_ANY_LENGTH = (Asked.NAME, Asked.PHONE, Asked.REFERENCE, Asked.POSTCODE)


def silence_needed(
    turn: Turn, meaning: Meaning, odds_of_more: float | None, tuning: Tuning, cut_pause_seconds: float = 0.0
) -> float:
    """What the words mean sets the range, and how whole they sound sets the place in it.

    `cut_pause_seconds` is the longest pause of this caller's that we have wrongly taken for an end.
    """
    if meaning.unfinished or turn.patient or turn.asked in _DICTATED or _is_part_of_a_number(turn, meaning):
        return max(tuning.unfinished_seconds, tuning.consent_seconds)
    if turn.asked == Asked.NAME and _SPELLS.search(meaning.words):
        return tuning.unfinished_seconds
    if turn.asked == Asked.CONFIRM and not is_objection(meaning):
        return tuning.consent_seconds  # whatever might be a yes waits, so that "yes... no, wait" books nothing
    own_pause = cut_pause_seconds and min(
        cut_pause_seconds + tuning.own_pause_margin_seconds, tuning.most_own_pause_seconds
    )
    wait = _wait_after(turn.asked, meaning, tuning)
    if wait is tuning.plain_answer:
        own_pause = min(own_pause, tuning.most_own_pause_after_an_answer_seconds)
    # Two bare words are too few to judge, and a name or a number looks like the beginning of a longer one.
    is_opaque = wait is tuning.plain_answer and (turn.asked in _ANY_LENGTH or len(meaning.words.split()) <= 2)
    if odds_of_more is None or is_opaque or _is_an_alarm(meaning):
        return max(wait.usual_seconds, own_pause)
    share = min(max((odds_of_more - wait.grows_from_odds) / tuning.odds_to_the_most, 0), 1)
    return max(wait.least_seconds + share * (wait.most_seconds - wait.least_seconds), own_pause)


def _wait_after(asked: str, meaning: Meaning, tuning: Tuning) -> Wait:
    if asked == Asked.CONFIRM:
        return tuning.objection
    if meaning.says_nothing or "hold_on" in meaning.moves:
        return tuning.lead_in
    if _is_an_alarm(meaning):
        return tuning.open_ended
    is_a_story = _is_a_story(meaning)
    if _completes(asked, meaning):
        times = meaning.details.when.times
        if asked == Asked.DATE_TIME and times and not times.single:
            return tuning.open_ended  # "Saturday morning" is often narrowed
        return tuning.to_the_point if is_a_story else tuning.plain_answer
    if _only_leads_in(asked, meaning):
        return tuning.lead_in
    if meaning.words.endswith("?") and (meaning.task or meaning.one(Question)):
        return tuning.told_request if is_a_story or meaning.doubtful else tuning.to_the_point
    if meaning.doubtful and (is_a_story or meaning.task) and not (meaning.one(Question) or "human" in meaning.moves):
        return tuning.lead_in  # the request is only our guess: "it went orange"
    if is_a_story or meaning.doubtful:
        return tuning.told_request
    if _is_a_whole_request(meaning):
        return tuning.to_the_point
    if asked == Asked.DATE_TIME and _only_names_days(meaning):
        return tuning.lone_day
    if meaning.task and len(meaning.words.split()) <= _WORDS_OF_A_TERSE_REQUEST:
        return tuning.terse_request
    is_half = asked in (Asked.NAME, Asked.DATE_TIME) and not (meaning.moves or meaning.answer)
    return tuning.half_answer if is_half else tuning.open_ended


def is_objection(meaning: Meaning) -> bool:
    return meaning.answer == "no" or (meaning.answer is None and _gives_a_detail(meaning))


def seconds_to_spare(silence_seconds: float, tuning: Tuning) -> float:
    """How long a model may take over a turn that ended after this much silence."""
    before_holding = tuning.holding_after_seconds - tuning.guess_before_holding_seconds
    return min(tuning.guess_until_seconds - silence_seconds, before_holding)


def _is_part_of_a_number(turn: Turn, meaning: Meaning) -> bool:
    """Or what leads up to one: "yes", "sure, hang on"."""
    said = meaning.details
    is_whole = said.phone or said.reference
    is_about_something_else = meaning.answer == "no" or meaning.task or meaning.moves - {"hold_on", "backchannel"}
    return turn.asked in (Asked.PHONE, Asked.REFERENCE) and not (is_whole or is_about_something_else)


def _is_an_alarm(meaning: Meaning) -> bool:
    """It asks for nothing, and so sounds like the beginning of a story."""
    return any(danger.level != "possible" for danger in meaning.all(Danger))


def _is_a_story(meaning: Meaning) -> bool:
    tells = any(isinstance(act, Chat | Need | NotForUs) for act in meaning.acts)
    return (tells and not meaning.one(Danger)) or len(meaning.words.split()) > _WORDS_OF_A_STORY


def _only_names_days(meaning: Meaning) -> bool:
    """One, a list that may grow, or those that will not do. A stretch such as "next week" is more often all."""
    days = meaning.details.when.days
    return days is not None and not meaning.details.cues and all(each.first == each.last for each in days.ranges)


def _is_a_whole_request(meaning: Meaning) -> bool:
    """It says what, and also when or with whom. A bare "I need a haircut" often goes on."""
    said = meaning.details
    return bool(meaning.task and said.services and (said.when.is_named or said.staff or meaning.task != "book"))


def _only_leads_in(asked: str, meaning: Meaning) -> bool:
    """ "Hello, this is Karen", or a "sure" where a name or a day is still to come."""
    steers = meaning.moves - {"greeting", "backchannel"}
    if meaning.task or steers or meaning.answer == "no" or any(map(meaning.one, (Question, Danger, Waitlist, Message))):
        return False
    said = meaning.details
    if asked in (Asked.DATE, Asked.TIME, Asked.DATE_TIME):
        return not (said.cues or said.when.days or said.when.times)
    if asked == Asked.NAME:
        return not (said.name or said.for_name)
    return "greeting" in meaning.moves or (asked in NOTHING_IN_HAND and not (meaning.answer or said.services))


def _gives_a_detail(meaning: Meaning) -> bool:
    said = meaning.details
    return bool(said.when.days or said.when.times or said.services or said.staff or said.change)


def _completes(asked: str, meaning: Meaning) -> bool:
    said = meaning.details
    chose = said.choice is not None
    match asked:
        case Asked.SERVICE:
            return bool(said.services)
        case Asked.STAFF:
            return bool(said.staff) or "any_staff" in said.cues
        case Asked.VARIANT:
            return bool(said.variants)
        case Asked.POSTCODE:
            return bool(said.postcode)
        case Asked.DATE:
            return bool(said.when.days)
        case Asked.DATE_TIME:
            return chose or bool(said.when.days and said.when.times) or "earliest" in said.cues
        case Asked.OPEN:
            return bool(meaning.task and said.services and said.when.days and said.when.times)
        case Asked.TIME | Asked.OFFER_ALTERNATIVE:
            return chose or bool(said.when.times) or meaning.answer == "yes"
        case Asked.WHICH_BOOKING:
            return chose or bool(said.when.days or said.when.times)
        case Asked.NAME:
            return " " in (said.name or said.for_name or "")  # a surname may follow a first name
        case Asked.PHONE:
            return bool(said.phone)
        case Asked.REFERENCE:
            return bool(said.reference)
        case Asked.ANYTHING_ELSE:
            return "goodbye" in meaning.moves
        case _:
            return meaning.answer == "yes" or bool(said.when.days and said.when.times)
