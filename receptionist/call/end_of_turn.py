"""How much silence ends a turn, given what was asked and what has been said so far."""

from receptionist.call.tuning import Tuning
from receptionist.conversations.turn import Turn
from receptionist.language.meaning import Asked, Meaning, Steer

_DICTATED = (Asked.SPELL_NAME, Asked.EMAIL, Asked.MESSAGE)  # nothing in the words shows that they are over


def silence_needed(turn: Turn, meaning: Meaning, tuning: Tuning) -> float:
    if meaning.unfinished or turn.patient or turn.asked in _DICTATED or _is_part_of_a_number(turn, meaning):
        return max(tuning.unfinished_seconds, tuning.consent_seconds)
    if turn.asked == Asked.CONFIRM:
        # Whatever might be a yes waits, so that "yes... no, wait" books nothing. A no is often followed by its cure.
        return tuning.open_ended_seconds if is_objection(meaning) else tuning.consent_seconds
    if meaning.says_nothing:
        return tuning.puzzling_seconds
    if meaning.acts == (Steer("greeting"),):
        return tuning.greeting_seconds
    return tuning.complete_seconds if _completes(turn.asked, meaning) else tuning.open_ended_seconds


def is_objection(meaning: Meaning) -> bool:
    return meaning.answer == "no" or (meaning.answer is None and _gives_a_detail(meaning))


def seconds_to_spare(silence_seconds: float, tuning: Tuning) -> float:
    """How long a model may take over a turn that ended after this much silence."""
    before_holding = tuning.holding_after_seconds - tuning.guess_before_holding_seconds
    return min(tuning.guess_until_seconds - silence_seconds, before_holding)


def _is_part_of_a_number(turn: Turn, meaning: Meaning) -> bool:
    said = meaning.details
    is_whole = said.phone or said.reference
    return turn.asked in (Asked.PHONE, Asked.REFERENCE) and not (
        is_whole or meaning.answer or meaning.task or meaning.moves
    )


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
        case Asked.DATE:
            return bool(said.when.days)
        case Asked.TIME | Asked.DATE_TIME | Asked.OFFER_ALTERNATIVE:
            return chose or bool(said.when.times) or meaning.answer == "yes"
        case Asked.WHICH_BOOKING:
            return chose or bool(said.when.days or said.when.times)
        case Asked.NAME:
            return " " in (said.name or "")  # a surname may follow a first name
        case Asked.PHONE:
            return bool(said.phone)
        case Asked.REFERENCE:
            return bool(said.reference)
        case Asked.ANYTHING_ELSE:
            return "goodbye" in meaning.moves
        case _:
            return meaning.answer == "yes" or bool(said.when.days and said.when.times)
